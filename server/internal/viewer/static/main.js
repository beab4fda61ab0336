// Ties the page's controls to a world.

import { call } from "./api.js";
import { Camera } from "./camera.js";
import { Chart } from "./chart.js";
import { paint } from "./colours.js";
import { announce, element, report, show } from "./dom.js";
import { Link } from "./link.js";
import { contactMarks, jointMarks } from "./marks.js";
import { Model } from "./model.js";
import { Pointer } from "./pointer.js";
import { Renderer } from "./renderer.js";

/** @import { Frame } from "./frame.js" */

/** Under this key the tab remembers the world that its picker made, and so may delete. */
const ownKey = "skerry-own-world";

const canvas = element("view", HTMLCanvasElement);
const picker = element("scene", HTMLSelectElement);
const ticked = (/** @type {string} */ id) => element(id, HTMLInputElement).checked;
const colourMode = () => document.querySelector("#colour :checked")?.getAttribute("value") ?? "body";

class Page {
	/** @type {Link | undefined} */ #link;
	#camera = new Camera();
	#renderer = new Renderer(canvas);
	#pointer = new Pointer(canvas, this.#camera, () => this.#link, () => this.#redraw());
	#chart;
	#drawing = false;

	/** @param {{stages: string[], scenes: string[]}} about */
	constructor({ stages, scenes }) {
		this.#chart = new Chart(stages);
		element("built-in", HTMLElement).append(...scenes.map((name) => new Option(name, `scene:${name}`)));
		/** @type {Record<string, () => unknown>} */
		const actions = {
			play: () => this.#link?.command(this.#link.model.frame?.running ? "pause" : "run"),
			step: () => this.#step(),
			reset: () => this.#link?.command("reset"),
			frame: () => this.#frame(),
			pick: () => this.#pick(picker.value),
		};
		/** @param {string} name */
		const act = (name) => {
			announce("notice", "");
			Promise.resolve(actions[name]()).catch(report);
		};
		for (const name of ["play", "step", "reset"]) element(name, HTMLElement).onclick = () => act(name);
		picker.onchange = () => act("pick");
		element("scale", HTMLElement).onchange = () => picker.value.startsWith("scene:") && act("pick");
		element("options", HTMLElement).onchange = () => this.#applyOptions();
		addEventListener("keydown", (event) => {
			const name = { " ": "play", s: "step", r: "reset", f: "frame" }[event.key];
			const forControl = event.target instanceof Element && event.target.closest(event.key === " " ? "button, input, select" : "dialog, select");
			if (name && !forControl && !event.ctrlKey && !event.metaKey && !event.altKey) act(name);
		});
		addEventListener("resize", () => this.#redraw());
		canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
		canvas.addEventListener("webglcontextrestored", () => {
			this.#renderer = new Renderer(canvas);
			this.#redraw();
		});
		this.#redraw();
	}

	/** Shows the world that the address names, or else the server's first. */
	async start() {
		const worlds = await this.#listWorlds();
		const wanted = new URLSearchParams(location.search).get("world");
		const world = wanted ? worlds.find(({ id }) => id === wanted) : worlds[0];
		picker.value = world ? `world:${world.id}` : "";
		if (world) this.#open(world);
		else if (wanted) announce("notice", "The server no longer has that world. Pick a scene.");
		else announce("held", "This server has no worlds yet. Pick a scene.");
	}

	/** @returns {Promise<{id: string, name: string}[]>} */
	async #listWorlds() {
		/** @type {{worlds: {id: string, name: string}[]}} */
		const { worlds } = await call("GET", "worlds");
		element("worlds", HTMLElement).replaceChildren(...worlds.map(({ id, name }) => new Option(name || id, `world:${id}`)));
		return worlds;
	}

	/** @param {string} choice */
	async #pick(choice) {
		const [kind, key] = choice.split(":");
		const query = new URLSearchParams({ scene: key, scale: element("scale", HTMLSelectElement).value });
		const world = await (kind === "scene" ? call("POST", `worlds?${query}`) : call("GET", `worlds/${key}`));
		this.#open(world);
		if (kind !== "scene") return;
		const old = sessionStorage.getItem(ownKey);
		sessionStorage.setItem(ownKey, world.id);
		if (old) await call("DELETE", `worlds/${old}`).catch(() => {}); // someone else may have deleted it
		await this.#listWorlds();
		picker.value = choice;
	}

	/** @param {{id: string, name: string, warning?: string}} world */
	#open({ id, name, warning }) {
		this.#link?.close();
		this.#chart.clear();
		document.title = `${name || id} · Skerry`;
		history.replaceState(null, "", `?${new URLSearchParams({ world: id })}`);
		announce("held", "");
		announce("notice", warning ?? "");
		this.#link = new Link(id, {
			frame: (frame, before) => this.#takeFrame(frame, before),
			contents: (first) => {
				if (first) this.#frame();
				this.#applyOptions();
			},
		});
		this.#applyOptions();
	}

	async #step() {
		const link = this.#link;
		if (link?.model.frame?.running) await link.command("pause");
		await link?.command("step", { steps: 1 });
	}

	#frame() {
		if (this.#link) this.#camera.frame(this.#link.model.bounds());
		this.#redraw();
	}

	#applyOptions() {
		const islands = ["island", "worker"].includes(colourMode()) ? ["islands"] : [];
		this.#link?.follow(["stats", ...islands, ...["contacts", "joints"].filter(ticked)].join());
		this.#link?.model.arrange(ticked("glass"));
		this.#redraw();
	}

	/** @param {Frame} frame @param {Frame | undefined} before */
	#takeFrame(frame, before) {
		if (before && frame.tick < before.tick) this.#chart.clear();
		else if (frame.tick > (before?.tick ?? 0) && frame.stageMs.length > 0) this.#chart.add(frame.stageMs);
		this.#redraw();
	}

	/** Draws once at the next refresh, however often it is asked to. A still world costs nothing. */
	#redraw() {
		if (this.#drawing) return;
		this.#drawing = true;
		requestAnimationFrame(() => {
			this.#drawing = false;
			this.#draw(this.#link?.model ?? new Model());
		});
	}

	/** @param {Model} model */
	#draw(model) {
		this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
		paint(model, colourMode(), this.#pointer.grip?.body ?? "");
		this.#renderer.draw(model, this.#camera, [contactMarks(model), jointMarks(model)]);
		this.#chart.draw();
		if (!model.frame || model.revision < 0) return;
		const [bodies, awake, , touching, islands] = model.frame.counts;
		for (const [id, count] of Object.entries({ tick: model.frame.tick, bodies, awake, touching, islands })) {
			show(id, count?.toLocaleString("en") ?? "–");
		}
		show("play", model.frame.running ? "Pause" : "Play");
	}
}

call("GET", "about").then((about) => new Page(about).start()).catch(report);
