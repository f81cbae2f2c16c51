import * as M from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DatePicker, DateTimePicker, LocalizationProvider, TimePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { DEPOTS, PEOPLE, TEAMS, control } from "./data.js";
import { mount } from "./react-form.jsx";

const items = (labels) => labels.map((each) => <M.MenuItem key={each} value={each}>{each}</M.MenuItem>);
const list = (labels, more) => ({ label, value, set }) =>
  <M.TextField select label={label} value={value} onChange={(e) => set(e.target.value)} slotProps={{ select: more }}>{items(labels)}</M.TextField>;
const complete = (labels, more) => ({ label, value, set }) =>
  <M.Autocomplete {...more} options={labels} value={value} onChange={(_, next) => set(next)} renderInput={(given) => <M.TextField {...given} label={label} />} />;
const picker = (Picker, form, more) => ({ label, value, set }) =>
  <Picker {...more} label={label} defaultValue={value ? dayjs(value) : null} onChange={(d) => set(d?.isValid() ? d.format(form) : null)} />;
const titled = (Draw) => (props) => <div><M.Typography>{props.label}</M.Typography><Draw {...props} /></div>;
const COLUMNS = [{ field: "id", headerName: "Part" }, { field: "stock", headerName: "Stock", type: "number", editable: true }];
const ROWS = [{ id: "Bolt", stock: 4 }, { id: "Washer", stock: 9 }];

mount([
  control("Notes", "One", { action: "fill", text: "\nTwo", append: true }, "One\nTwo", ({ label, value, set }) =>
    <M.TextField multiline label={label} value={value} onChange={(e) => set(e.target.value)} />),
  control("Team", "Legal", "Design", "Design", list(TEAMS)),
  control("Depot", "", "Depot 212", "Depot 212", list(DEPOTS)),
  control("Copied to", ["Legal", "Support"], ["Support", "Accounts"], ["Support", "Accounts"], list(TEAMS, { multiple: true })),
  control("Owner", "Alan Turing", "Grace Hopper", "Grace Hopper", complete(PEOPLE)),
  control("Deputy", "Alan Turing", "Linus", undefined, complete(PEOPLE)),
  control("Watchers", ["Alan Turing"], ["Ada Lovelace", "Katherine Johnson"], ["Ada Lovelace", "Katherine Johnson"], complete(PEOPLE, { multiple: true })),
  control("Keywords", ["old"], ["urgent", "q3"], ["urgent", "q3"], complete([], { multiple: true, freeSolo: true })),
  control("Due", null, "2031-05-14", "2031-05-14", picker(DatePicker, "YYYY-MM-DD")),
  control("Born", "1990-01-01", "3 February 1984", "1984-02-03", picker(DatePicker, "YYYY-MM-DD", { format: "DD.MM.YYYY" })),
  control("Starts", null, "2031-05-14 15:30", "2031-05-14 15:30", picker(DateTimePicker, "YYYY-MM-DD HH:mm")),
  control("Opens", null, "08:45", "08:45", picker(TimePicker, "HH:mm")),
  control("Public", true, false, false, ({ label, value, set }) => <M.FormControlLabel label={label} control={<M.Switch checked={value} onChange={(_, on) => set(on)} />} />),
  control("Volume", 20, 65, 65, titled(({ value, set }) => <M.Slider value={value} step={5} onChange={(_, next) => set(next)} />)),
  control("Rating", 1, 4, 4, titled(({ value, set }) => <M.Rating value={value} onChange={(_, next) => set(next)} />)),
  control("Alignment", "Left", "Right", "Right", titled(({ value, set }) =>
    <M.ToggleButtonGroup exclusive value={value} onChange={(_, next) => set(next)}>
      {["Left", "Centre", "Right"].map((each) => <M.ToggleButton key={each} value={each}>{each}</M.ToggleButton>)}
    </M.ToggleButtonGroup>)),
  control("Shipping", "Sea", "Air", "Air", ({ label, value, set }) =>
    <M.FormControl><M.FormLabel>{label}</M.FormLabel><M.RadioGroup row value={value} onChange={(_, next) => set(next)}>
      {["Sea", "Air", "Rail"].map((each) => <M.FormControlLabel key={each} value={each} label={each} control={<M.Radio />} />)}
    </M.RadioGroup></M.FormControl>),
  control("Stock in Washer's row", null, 25, "Washer 25", ({ set }) =>
    <DataGrid hideFooter columns={COLUMNS} rows={ROWS} processRowUpdate={(row) => (set(`${row.id} ${row.stock}`), row)} />),
], ({ children }) => <LocalizationProvider dateAdapter={AdapterDayjs}><M.Stack spacing={2} sx={{ width: 520 }}>{children}</M.Stack></LocalizationProvider>);
