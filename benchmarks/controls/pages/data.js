export const TEAMS = ["Accounts", "Design", "Design systems", "Legal", "Support"];
export const PEOPLE = ["Ada Lovelace", "Alan Turing", "Grace Hopper", "Grace Hopper-Smith", "Katherine Johnson"];
export const DEPOTS = Array.from({ length: 400 }, (_, at) => `Depot ${at + 1}`);
export const options = (labels) => labels.map((label) => ({ label, value: label }));
const branch = (label, ...children) => ({ label, value: label, key: label, children: children.length ? children : undefined });
export const PLACES = [
  branch("Europe", branch("Norway", branch("Oslo"), branch("Bergen")), branch("Spain", branch("Madrid"))),
  branch("Asia", branch("Japan", branch("Kyoto"), branch("Osaka"))),
];

/** A search that answers a moment later, as a server would. */
export const lookUp = (text) =>
  new Promise((found) => setTimeout(() => found(text ? PEOPLE.filter((each) => each.toLowerCase().includes(text.toLowerCase())) : []), 250));

/**
 * A control, and the one call that should set it.
 * `start` and `want` are the page's own state before and after. `give` is the value for `fill`, or the whole call.
 * With no `want`, the call cannot be carried out: it must say so and change nothing.
 */
export const control = (label, start, give, want, draw) => ({ label, start, give, want, draw });

export function publish(controls) {
  window.cases = controls.map(({ label, give, want }) => ({
    label,
    call: give?.action ? { target: label, ...give } : { action: "fill", target: label, text: give },
    want,
  }));
  window.state = Object.fromEntries(controls.map(({ label, start }) => [label, start]));
}
