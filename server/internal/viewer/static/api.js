// The server's HTTP API. Addresses are relative, so the page works under any prefix.

import { element } from "./dom.js";

const tokenKey = "skerry-token";

/** @type {Promise<void> | undefined} */
let asking;

function askForToken() {
	asking ??= new Promise((resolve) => {
		const dialog = element("login", HTMLDialogElement);
		const input = element("token", HTMLInputElement);
		dialog.onclose = () => {
			sessionStorage.setItem(tokenKey, input.value);
			input.value = "";
			asking = undefined;
			resolve();
		};
		dialog.showModal();
	});
	return asking;
}

/** The token's UTF-8, with a character for each byte, as headers and btoa want it. */
function tokenBytes() {
	return String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem(tokenKey) ?? ""));
}

/**
 * Makes a request, asking for the token if the server wants one.
 * @param {string} method
 * @param {string} path after /v1/
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
	for (;;) {
		const token = tokenBytes();
		const response = await fetch(`v1/${path}`, {
			method,
			headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
			body: body === undefined ? null : JSON.stringify(body),
			keepalive: path.endsWith("/edits"), // letting go of a body has to outlive the page
		});
		if (response.status === 401) {
			await askForToken();
			continue;
		}
		const answer = response.status === 204 ? null : await response.json();
		if (!response.ok) throw new Error(answer.error);
		return answer;
	}
}

/** @param {string} path after /v1/ */
export function openSocket(path) {
	const address = new URL(`v1/${path}`, location.href);
	address.protocol = address.protocol.replace("http", "ws");
	const token = btoa(tokenBytes()).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
	const socket = new WebSocket(address, token ? ["skerry.v1", `bearer.${token}`] : ["skerry.v1"]);
	socket.binaryType = "arraybuffer";
	return socket;
}
