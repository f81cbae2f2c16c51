// The desk as a page that draws itself, and saves by a JSON API, GraphQL or a WebSocket. `settings` comes from the server.

const { words } = settings;
const dialog = document.querySelector("dialog");
const SECONDS_FOR_A_REPLY = 15;

const element = (tag, text = "", more = {}) => Object.assign(document.createElement(tag), { textContent: text }, more);
const news = (tone, text) => settings.news[tone].replace("{}", text);
const pause = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));

async function request(method, path, data) {
  const send = () => fetch(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(data) });
  let response = await send();
  if (response.status >= 500 && settings.retries) response = await pause(0.3).then(send);
  return response.json();
}

const json = {
  load: () => request("GET", "/api/records"),
  save: (kind, values) =>
    kind === "edit" ? request("PATCH", `/api/orders/${values.order}`, values) : request("POST", "/api/credits", values),
};

const graphql = {
  async load() {
    const query = "query records { records { orders credits } }";
    return (await request("POST", "/graphql", { operationName: "records", query })).data.records;
  },
  async save(kind, input) {
    const query = `mutation ${kind}($input: Values!) { ${kind}(input: $input) { __typename code records userErrors } }`;
    const { data, errors } = await request("POST", "/graphql", { operationName: kind, query, variables: { input } });
    return errors?.[0].extensions ?? data[kind].userErrors?.[0] ?? data[kind];
  },
};

const socket = {
  calls: new Map(),
  last: 0,
  load: () =>
    new Promise((loaded) => {
      socket.line = new WebSocket(settings.socket);
      socket.line.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.event === "records") loaded(message.records);
        else socket.calls.get(message.id)?.answer(message);
      };
      // After a restart of the server, what was not acknowledged is sent again. Any other break fails it.
      socket.line.onclose = async ({ code }) => {
        if (code !== 1012) socket.calls.forEach((call) => call.fail());
        await pause(0.3).then(socket.load);
        socket.calls.forEach((call) => socket.line.send(call.text));
      };
    }),
  save(call, values) {
    const id = ++socket.last;
    const text = JSON.stringify({ id, call, values });
    return new Promise((answer, fail) => {
      socket.calls.set(id, { text, answer, fail });
      socket.line.send(text);
      pause(SECONDS_FOR_A_REPLY).then(fail);
    }).finally(() => socket.calls.delete(id));
  },
};

const api = { json, graphql, socket }[settings.transport];

function draw(records) {
  if (!records?.orders) return location.assign("/login");
  const table = element("table");
  const isOrders = settings.list === "orders";
  const heads = [...settings.columns.map((name) => words[name]), ...(isOrders ? [""] : [])];
  table.createTHead().insertRow().append(...heads.map((head) => element("th", head)));
  const body = table.createTBody();
  for (const record of Object.values(records[settings.list])) {
    const shown = (name) => (name === "amount" ? settings.money.replace("{}", record[name]) : record[name]);
    const button = (kind) => element("button", words[kind], { onclick: () => open(kind, record) });
    const row = body.insertRow();
    row.append(...settings.columns.map((name) => element("td", shown(name))));
    if (isOrders) row.insertCell().append(button("edit"), " ", button("give"));
  }
  document.querySelector("#list").replaceChildren(table);
}

function open(kind, order) {
  document.querySelector("#news").replaceChildren();
  dialog.innerHTML = `<h2>${words[kind]}: ${order.order}</h2><div></div><form>${settings.fields[kind]}</form>`;
  const form = dialog.querySelector("form");
  for (const field of form.elements) if (field.name in order) field.value = order[field.name];
  form.lastChild.append(" ", element("button", words.cancel, { type: "button", onclick: () => dialog.close() }));
  const handlers = String(settings.sendsTwice) === String([kind, order.order]) ? 2 : 1;
  for (let n = 0; n < handlers; n++) form.addEventListener("submit", (event) => submit(event, kind));
  dialog.showModal();
}

async function submit(event, kind) {
  event.preventDefault();
  const values = Object.fromEntries(new FormData(event.target));
  const [button, said] = [event.target.querySelector("button"), dialog.querySelector("div")];
  button.disabled = true;
  said.textContent = words.working;
  const save = () => api.save(kind, values).catch(() => ({ code: "OFFLINE" }));
  let reply = await save();
  if (reply.code === "STALE") reply = await request("POST", "/api/token", {}).then(save);
  button.disabled = false;
  const outcome = reply.code.toLowerCase();
  if (outcome === "expired") return location.assign("/login?ended=1");
  if (!reply.records) return void (said.innerHTML = news("bad", words[outcome]));
  dialog.close();
  draw(reply.records);
  document.querySelector("#news").innerHTML = news("good", words[outcome].replace("{}", values.order));
}

document.querySelector("#list").textContent = words.working;
api.load().then(draw);
