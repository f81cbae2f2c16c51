/**
 * Call the back end. Rejects with the server's message when it refuses.
 * @param {string} method
 * @param {string} name
 * @param {object} [body]
 */
async function api(method, name, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`/api/${name}`, { method, headers, body: body && JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}
