// The page's link to one world: it keeps a model up to date, and sends commands.

import { call, openSocket } from "./api.js";
import { announce, report } from "./dom.js";
import { readFrame } from "./frame.js";
import { Model } from "./model.js";

/** @import { Frame } from "./frame.js" */

/** @typedef {{frame: (frame: Frame, before: Frame | undefined) => void, contents: (first: boolean) => void}} Listener */

const retryMs = 1500;

export class Link {
	model = new Model();
	/** @type {WebSocket | undefined} */ #socket;
	#sections = "";
	#fetching = false;
	#closed = false;
	#listener;

	/** @param {string} id @param {Listener} listener */
	constructor(id, listener) {
		this.id = id;
		this.path = `worlds/${encodeURIComponent(id)}`;
		this.#listener = listener;
	}

	/** @param {string} name @param {unknown} [body] */
	command(name, body) {
		return call("POST", `${this.path}/${name}`, body);
	}

	/** Opens the stream, or opens it anew if it needs other sections. @param {string} sections */
	follow(sections) {
		if (sections === this.#sections) return;
		this.#sections = sections;
		this.#connect();
	}

	close() {
		this.#closed = true;
		this.#hangUp();
	}

	#hangUp() {
		if (!this.#socket) return;
		this.#socket.onmessage = this.#socket.onclose = null;
		this.#socket.close();
	}

	#connect() {
		this.#hangUp();
		if (this.#closed) return;
		this.#socket = openSocket(`${this.path}/stream?with=${this.#sections}`);
		this.#socket.onmessage = ({ data }) => this.#receive(readFrame(data));
		this.#socket.onclose = ({ reason }) => {
			announce("notice", `The stream has ended${reason && `: ${reason}`}.`);
			this.#retry();
		};
	}

	async #retry() {
		await new Promise((resolve) => setTimeout(resolve, retryMs));
		if (this.#closed) return;
		try {
			await call("GET", this.path);
			announce("notice", "");
			this.model.revision = Number.NaN; // a server that has restarted counts revisions afresh
			this.#connect();
		} catch (error) {
			if (error instanceof TypeError) this.#retry(); // the server did not answer
			else report(error);
		}
	}

	/** @param {Frame} frame */
	#receive(frame) {
		const before = this.model.frame;
		this.model.takeFrame(frame);
		this.#listener.frame(frame, before);
		if (frame.faulty && !before?.faulty) call("GET", this.path).then((status) => announce("notice", status.fault ?? ""), report);
		this.#catchUp().catch(report);
	}

	/** Fetches the bodies and shapes if they are older than the latest frame. */
	async #catchUp() {
		const { model } = this;
		if (this.#fetching || !model.frame || model.frame.revision <= model.revision) return;
		this.#fetching = true;
		const contents = await call("GET", `${this.path}/contents`).finally(() => {
			this.#fetching = false;
		});
		if (this.#closed) return;
		const first = model.revision < 0;
		model.takeContents(contents);
		this.#listener.contents(first);
		await this.#catchUp();
	}
}
