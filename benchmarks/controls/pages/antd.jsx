import * as A from "antd";
import dayjs from "dayjs";
import { useState } from "react";
import { DEPOTS, PEOPLE, PLACES, TEAMS, control, lookUp, options } from "./data.js";
import { mount } from "./react-form.jsx";

const item = (label, start, give, want, Draw) =>
  control(label, start, give, want, (props) => <A.Form.Item label={label}><Draw {...props} /></A.Form.Item>);
const day = (value) => (value ? dayjs(value) : null);
const iso = (value, form = "YYYY-MM-DD") => value?.format(form) ?? null;

function Remote({ value, set }) {
  const [found, setFound] = useState([]);
  const search = { filterOption: false, onSearch: (text) => lookUp(text).then(setFound) };
  return <A.Select showSearch={search} value={value} onChange={set} options={options(found)} />;
}

mount([
  item("Title", "Old", "Quarterly plan", "Quarterly plan", ({ value, set }) => <A.Input value={value} onChange={(e) => set(e.target.value)} />),
  item("Team", "Legal", "Design", "Design", ({ value, set }) => <A.Select value={value} onChange={set} options={options(TEAMS)} />),
  item("Backup team", "Legal", "Marketing", undefined, ({ value, set }) => <A.Select value={value} onChange={set} options={options(TEAMS)} />),
  item("Depot", null, "Depot 57", "Depot 57", ({ value, set }) => <A.Select value={value} onChange={set} options={options(DEPOTS)} />),
  item("Return depot", "Depot 2", "Depot 31", "Depot 31", ({ value, set }) => <A.Select showSearch value={value} onChange={set} options={options(DEPOTS)} />),
  item("Approver", null, "Turing Alan", "Alan Turing", Remote),
  item("Watchers", ["Alan Turing", "Grace Hopper"], ["Grace Hopper", "Ada Lovelace"], ["Grace Hopper", "Ada Lovelace"], ({ value, set }) =>
    <A.Select mode="multiple" value={value} onChange={set} options={options(PEOPLE)} />),
  item("Keywords", ["old"], ["urgent", "q3"], ["urgent", "q3"], ({ value, set }) => <A.Select mode="tags" value={value} onChange={set} />),
  item("Office", [], "Europe / Norway / Bergen", ["Europe", "Norway", "Bergen"], ({ value, set }) => <A.Cascader value={value} onChange={set} options={PLACES} />),
  item("Market", null, "Asia / Japan / Osaka", "Osaka", ({ value, set }) => <A.TreeSelect value={value} onChange={set} treeData={PLACES} />),
  item("Due", null, "14 May 2031", "2031-05-14", ({ value, set }) => <A.DatePicker format="DD/MM/YYYY" value={day(value)} onChange={(d) => set(iso(d))} />),
  item("Signed", "2026-01-10", "2019-03-02", "2019-03-02", ({ value, set }) => <A.DatePicker inputReadOnly value={day(value)} onChange={(d) => set(iso(d))} />),
  item("Starts", null, "2031-05-14 09:30", "2031-05-14 09:30", ({ value, set }) =>
    <A.DatePicker showTime format="YYYY-MM-DD HH:mm" value={day(value)} onChange={(d) => set(iso(d, "YYYY-MM-DD HH:mm"))} />),
  item("Stay", null, ["2031-05-14", "2031-06-02"], ["2031-05-14", "2031-06-02"], ({ value, set }) =>
    <A.DatePicker.RangePicker value={value?.map(day)} onChange={(ends) => set(ends?.map((d) => iso(d)) ?? null)} />),
  item("Opens", null, "08:45", "08:45", ({ value, set }) => <A.TimePicker format="HH:mm" value={day(value && `2030-01-01 ${value}`)} onChange={(d) => set(iso(d, "HH:mm"))} />),
  item("Public", false, true, true, ({ value, set }) => <A.Switch checked={value} onChange={set} />),
  item("Seats", 3, 12, 12, ({ value, set }) => <A.InputNumber min={1} max={50} value={value} onChange={set} />),
  item("Floors", 3, 80, undefined, ({ value, set }) => <A.InputNumber min={1} max={50} value={value} onChange={set} />),
  item("Volume", 20, 65, 65, ({ value, set }) => <A.Slider value={value} onChange={set} />),
  item("Budget", [10, 30], [40, 75], [40, 75], ({ value, set }) => <A.Slider range value={value} onChange={set} />),
  item("Rating", 1, 4, 4, ({ value, set }) => <A.Rate value={value} onChange={set} />),
  item("Shipping", "Sea", "Air", "Air", ({ value, set }) => <A.Radio.Group value={value} onChange={(e) => set(e.target.value)} options={["Sea", "Air", "Rail"]} />),
  item("Extras", ["Wrap"], ["Card", "Ribbon"], ["Card", "Ribbon"], ({ value, set }) => <A.Checkbox.Group value={value} onChange={set} options={["Wrap", "Card", "Ribbon"]} />),
  item("Period", "Daily", "Monthly", "Monthly", ({ value, set }) => <A.Segmented value={value} onChange={set} options={["Daily", "Weekly", "Monthly"]} />),
  item("Code", "", "493817", "493817", ({ set }) => <A.Input.OTP onChange={set} />),
], ({ children }) => <A.Form labelCol={{ span: 5 }} wrapperCol={{ span: 12 }}>{children}</A.Form>);
