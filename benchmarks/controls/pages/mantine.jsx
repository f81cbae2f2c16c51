import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import * as M from "@mantine/core";
import * as D from "@mantine/dates";
import { DEPOTS, PEOPLE, TEAMS, control } from "./data.js";
import { mount } from "./react-form.jsx";

const field = (Field, more) => ({ label, value, set }) => <Field {...more} label={label} value={value} onChange={set} />;
const wrapped = (Field, more) => ({ label, value, set }) => <M.Input.Wrapper label={label}><div><Field {...more} value={value} onChange={set} /></div></M.Input.Wrapper>;

mount([
  control("Team", "Legal", "Design", "Design", field(M.Select, { data: TEAMS })),
  control("Same team", "Legal", "Legal", "Legal", field(M.Select, { data: TEAMS })),
  control("Depot", "Depot 2", "Depot 310", "Depot 310", field(M.Select, { data: DEPOTS, searchable: true, limit: 20 })),
  control("Backup team", "Legal", "Marketing", undefined, field(M.Select, { data: TEAMS, searchable: true })),
  control("Watchers", ["Alan Turing", "Grace Hopper"], ["Grace Hopper", "Ada Lovelace"], ["Grace Hopper", "Ada Lovelace"], field(M.MultiSelect, { data: PEOPLE })),
  control("Readers", ["Alan Turing"], { action: "fill", text: ["Ada Lovelace"], append: true }, ["Alan Turing", "Ada Lovelace"],
    field(M.MultiSelect, { data: PEOPLE, searchable: true, hidePickedOptions: true })),
  control("Keywords", ["old"], ["urgent", "q3"], ["urgent", "q3"], field(M.TagsInput)),
  control("Author", "", "Ada Lovelace", "Ada Lovelace", field(M.Autocomplete, { data: PEOPLE })),
  control("Price", 5, 1284.5, 1284.5, field(M.NumberInput, { prefix: "$", thousandSeparator: "," })),
  control("Due", null, "2031-05-14", "2031-05-14", field(D.DateInput)),
  control("Signed", "2026-01-10", "2 March 2019", "2019-03-02", field(D.DatePickerInput)),
  control("Stay", [null, null], ["2027-05-14", "2027-06-02"], ["2027-05-14", "2027-06-02"], field(D.DatePickerInput, { type: "range" })),
  control("Starts", null, "2027-05-14 09:30", "2027-05-14 09:30:00", field(D.DateTimePicker)),
  control("Opens", "", "08:45", "08:45", field(D.TimePicker)),
  control("Public", false, true, true, ({ label, value, set }) => <M.Switch label={label} checked={value} onChange={(e) => set(e.target.checked)} />),
  control("Volume", 20, 65, 65, wrapped(M.Slider)),
  control("Rating", 1, 4, 4, wrapped(M.Rating)),
  control("Period", "Daily", "Monthly", "Monthly", wrapped(M.SegmentedControl, { data: ["Daily", "Weekly", "Monthly"] })),
  control("Code", "", "4938", "4938", wrapped(M.PinInput)),
  control("Colour", "#000000", "#12ab9c", "#12ab9c", field(M.ColorInput)),
], ({ children }) => <M.MantineProvider><M.Stack w={520}>{children}</M.Stack></M.MantineProvider>);
