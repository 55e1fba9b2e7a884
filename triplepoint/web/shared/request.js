// Asking the server for JSON.

export class Unreachable extends Error {}

/** The server's answer. It throws the server's own message, or `Unreachable`. */
export async function request(url, method = "GET", body = undefined, options = {}) {
  const sent = body === undefined ? {} : { body: JSON.stringify(body) };
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method, headers, ...sent, ...options }).catch(() => {
    throw new Unreachable("The server cannot be reached. Once it runs again, reload this page.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`);
  return answer;
}
