// Reads a page's metadata, and lists and calls the tools that it offers to agents (WebMCP).

/** @param {Element | null} element */
const languageOf = (element) => element?.closest("[lang]")?.getAttribute("lang")?.trim().toLowerCase().slice(0, 35) ?? "";

/** @returns {string} */
function metadata() {
  const lines = [`title: ${document.title}`, `url: ${location.href}`, `language: ${document.documentElement.lang}`];
  for (const meta of document.querySelectorAll("meta")) {
    const name = meta.name || meta.getAttribute("property");
    if (name && !/token|csrf|nonce/i.test(name)) lines.push(`${name}: ${meta.content}`);
  }
  for (const link of document.querySelectorAll("link")) {
    if (["canonical", "alternate", "next", "prev"].includes(link.rel)) lines.push(`${link.rel}: ${link.href}`);
  }
  for (const data of document.querySelectorAll('script[type="application/ld+json"]')) {
    lines.push(`json-ld: ${data.textContent.trim()}`);
  }
  return lines.join("\n");
}

/**
 * @typedef {{name: string, description: string, inputSchema?: object}} PageTool
 * @typedef {{getTools(): Promise<PageTool[]>, executeTool(tool: PageTool, input: object): Promise<unknown>}} ModelContext
 */

/** @returns {ModelContext | undefined} Only where the browser has WebMCP switched on. */
function modelContext() {
  return Reflect.get(document, "modelContext");
}

async function pageTools() {
  const tools = (await modelContext()?.getTools()) ?? [];
  return tools.map((tool) => [tool.name, tool.description, tool.inputSchema ?? {}]);
}

/** @param {string} name @param {object} input */
async function callPageTool(name, input) {
  const tool = (await modelContext()?.getTools())?.find((each) => each.name === name);
  if (!tool) throw new Error(`the page no longer offers ${name}`);
  return modelContext()?.executeTool(tool, input);
}
