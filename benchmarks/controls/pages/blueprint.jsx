import "@blueprintjs/core/lib/css/blueprint.css";
import "@blueprintjs/datetime/lib/css/blueprint-datetime.css";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import * as B from "@blueprintjs/core";
import { DateInput, DateRangeInput, TimePicker } from "@blueprintjs/datetime";
import { MultiSelect, Select, Suggest } from "@blueprintjs/select";
import { enUS } from "date-fns/locale";
import dayjs from "dayjs";
import { DEPOTS, PEOPLE, TEAMS, control, options } from "./data.js";
import { mount } from "./react-form.jsx";

const group = (label, start, give, want, Draw) =>
  control(label, start, give, want, (props) => <B.FormGroup label={label}><Draw {...props} /></B.FormGroup>);
const listing = (items, isChosen) => ({
  items,
  itemPredicate: (query, item) => item.toLowerCase().includes(query.toLowerCase()),
  itemRenderer: (item, { handleClick, modifiers }) =>
    <B.MenuItem key={item} text={item} roleStructure="listoption" selected={isChosen(item)} active={modifiers.active} onClick={handleClick} />,
  noResults: <B.MenuItem disabled text="No results." roleStructure="listoption" />,
});
const select = (items, filterable) => ({ value, set }) =>
  <Select {...listing(items, (each) => each === value)} filterable={filterable} onItemSelect={set}><B.Button text={value} endIcon="caret-down" /></Select>;
const without = (values, value) => values.filter((each) => each !== value);
const iso = (day) => day && dayjs(day).format("YYYY-MM-DD");

mount([
  group("Team", "Legal", "Design", "Design", select(TEAMS, false)),
  group("Backup team", "Legal", "Marketing", undefined, select(TEAMS, true)),
  group("Depot", "Depot 2", "Depot 310", "Depot 310", select(DEPOTS, true)),
  group("Owner", "Alan Turing", "Grace Hopper", "Grace Hopper", ({ value, set }) =>
    <Suggest {...listing(PEOPLE, (each) => each === value)} selectedItem={value} onItemSelect={set} inputValueRenderer={String} />),
  group("Watchers", ["Alan Turing", "Grace Hopper"], ["Grace Hopper", "Ada Lovelace"], ["Grace Hopper", "Ada Lovelace"], ({ value, set }) =>
    <MultiSelect {...listing(PEOPLE, (each) => value.includes(each))} selectedItems={value} tagRenderer={String} resetOnSelect
      onRemove={(item) => set(without(value, item))} onItemSelect={(item) => set(value.includes(item) ? without(value, item) : [...value, item])} />),
  group("Keywords", ["old"], ["urgent", "q3"], ["urgent", "q3"], ({ value, set }) => <B.TagInput values={value} onChange={set} />),
  group("Due", null, "14 May 2031", "2031-05-14", ({ value, set }) =>
    <DateInput locale={enUS} maxDate={new Date(2040, 0)} dateFnsFormat="dd/MM/yyyy" value={value} onChange={(next) => set(next?.slice(0, 10) ?? null)} />),
  group("Stay", [null, null], ["2027-05-14", "2027-06-02"], ["2027-05-14", "2027-06-02"], ({ set }) =>
    <DateRangeInput locale={enUS} maxDate={new Date(2040, 0)} dateFnsFormat="yyyy-MM-dd" onChange={(ends) => set(ends.map(iso))} />),
  group("Opens", "00:00", "08:45", "08:45", ({ set }) => <TimePicker onChange={(time) => set(dayjs(time).format("HH:mm"))} />),
  control("Public", false, true, true, ({ label, value, set }) => <B.Switch label={label} checked={value} onChange={(e) => set(e.target.checked)} />),
  group("Seats", 3, 12, 12, ({ value, set }) => <B.NumericInput value={value} onValueChange={set} />),
  group("Volume", 20, 65, 65, ({ value, set }) => <B.Slider max={100} labelStepSize={50} value={value} onChange={set} />),
  group("Budget", [10, 30], [40, 75], [40, 75], ({ value, set }) => <B.RangeSlider max={100} labelStepSize={50} value={value} onChange={set} />),
  group("Period", "Daily", "Monthly", "Monthly", ({ value, set }) => <B.SegmentedControl options={options(["Daily", "Weekly", "Monthly"])} value={value} onValueChange={set} />),
  control("Shipping", "Sea", "Air", "Air", ({ label, value, set }) =>
    <B.RadioGroup inline label={label} options={options(["Sea", "Air", "Rail"])} selectedValue={value} onChange={(e) => set(e.target.value)} />),
  group("Title", "Old", "Quarterly plan", "Quarterly plan", ({ value, set }) => <B.EditableText defaultValue={value} onConfirm={set} />),
], ({ children }) => <div style={{ width: 520 }}>{children}</div>);
