import * as N from "naive-ui";
import { createApp, h, reactive } from "vue";
import { DEPOTS, PEOPLE, PLACES, TEAMS, control, options, publish } from "./data.js";

const field = (Field, more, inner) => (value, set) => h(Field, { ...more, value, "onUpdate:value": set }, inner);
const dated = (Field, valueFormat, more) => (formattedValue, set) => h(Field, { ...more, valueFormat, formattedValue, "onUpdate:formattedValue": set });
const each = (Item, labels) => () => labels.map((label) => h(Item, { value: label }, () => label));

const controls = [
  control("Team", "Legal", "Design", "Design", field(N.NSelect, { options: options(TEAMS) })),
  control("Backup team", "Legal", "Marketing", undefined, field(N.NSelect, { options: options(TEAMS), filterable: true })),
  control("Depot", null, "Depot 57", "Depot 57", field(N.NSelect, { options: options(DEPOTS) })),
  control("Return depot", "Depot 2", "Depot 31", "Depot 31", field(N.NSelect, { options: options(DEPOTS), filterable: true })),
  control("Watchers", ["Alan Turing", "Grace Hopper"], ["Grace Hopper", "Ada Lovelace"], ["Grace Hopper", "Ada Lovelace"],
    field(N.NSelect, { options: options(PEOPLE), multiple: true })),
  control("Keywords", ["old"], ["urgent", "q3"], ["urgent", "q3"], field(N.NSelect, { filterable: true, multiple: true, tag: true })),
  control("Office", null, "Europe / Norway / Bergen", "Bergen", field(N.NCascader, { options: PLACES, checkStrategy: "child" })),
  control("Due", null, "14 May 2031", "2031-05-14", dated(N.NDatePicker, "yyyy-MM-dd")),
  control("Signed", "2026-01-10", "2019-03-02", "2019-03-02", dated(N.NDatePicker, "yyyy-MM-dd", { inputReadonly: true })),
  control("Starts", null, "2031-05-14 09:30", "2031-05-14 09:30", dated(N.NDatePicker, "yyyy-MM-dd HH:mm", { type: "datetime", format: "yyyy-MM-dd HH:mm" })),
  control("Stay", null, ["2027-05-14", "2027-06-02"], ["2027-05-14", "2027-06-02"], dated(N.NDatePicker, "yyyy-MM-dd", { type: "daterange" })),
  control("Public", false, true, true, field(N.NSwitch)),
  control("Seats", 3, 12, 12, field(N.NInputNumber)),
  control("Volume", 20, 65, 65, field(N.NSlider)),
  control("Rating", 1, 4, 4, field(N.NRate)),
  control("Shipping", "Sea", "Air", "Air", field(N.NRadioGroup, {}, each(N.NRadio, ["Sea", "Air", "Rail"]))),
  control("Extras", ["Wrap"], ["Card", "Ribbon"], ["Card", "Ribbon"], field(N.NCheckboxGroup, {}, each(N.NCheckbox, ["Wrap", "Card", "Ribbon"]))),
  control("Code", [], "493817", [..."493817"], field(N.NInputOtp)),
];
publish(controls);
const state = (window.state = reactive(window.state));
const item = ({ label, draw }) => h(N.NFormItem, { label }, () => draw(state[label], (value) => (state[label] = value)));
createApp(() => h(N.NForm, { style: "width: 520px" }, () => controls.map(item))).mount("main");
