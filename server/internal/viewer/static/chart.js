// The chart of recent ticks' time by stage.

import { element, fit, show } from "./dom.js";

const colours = ["#8a6bd1", "#3f82e0", "#35bcc6", "#62c190", "#ffb454", "#f2704e", "#e2506b", "#97a4b7", "#f4e6cd"];
const shown = 120;

/** @param {Iterable<number>} list */
const sum = (list) => [...list].reduce((a, b) => a + b, 0);

export class Chart {
	/** @type {Float32Array[]} milliseconds by stage, for each tick */ #ticks = [];
	#canvas = element("chart", HTMLCanvasElement);
	#values;

	/** @param {string[]} stages */
	constructor(stages) {
		this.#values = stages.map((stage, i) => {
			const [item, swatch, value] = ["li", "i", "output"].map((tag) => document.createElement(tag));
			swatch.style.background = colours[i % colours.length];
			item.append(swatch, stage, value);
			element("legend", HTMLElement).append(item);
			return value;
		});
	}

	clear() {
		this.#ticks = [];
	}

	/** @param {Float32Array} stageMs */
	add(stageMs) {
		if (this.#ticks.push(stageMs) > shown) this.#ticks.shift();
	}

	draw() {
		const recent = this.#ticks.slice(-30);
		const means = this.#values.map((_, stage) => sum(recent.map((tick) => tick[stage])) / Math.max(1, recent.length));
		for (const [stage, value] of this.#values.entries()) value.textContent = means[stage].toFixed(2);
		show("total", `${sum(means).toFixed(2)} ms a tick`);

		fit(this.#canvas);
		const { width, height } = this.#canvas;
		const pen = this.#canvas.getContext("2d");
		if (!pen) return;
		pen.clearRect(0, 0, width, height);
		// One slow tick should not flatten the rest.
		const totals = this.#ticks.map(sum).sort((a, b) => a - b);
		const perMs = height / (1.25 * totals[Math.floor(0.9 * totals.length)] || 1);
		const edge = (/** @type {number} */ i) => Math.round(((shown - this.#ticks.length + i) * width) / shown);
		this.#ticks.forEach((tick, i) => {
			let top = height;
			tick.forEach((ms, stage) => {
				top -= ms * perMs;
				pen.fillStyle = colours[stage % colours.length];
				pen.fillRect(edge(i), top, edge(i + 1) - edge(i), ms * perMs);
			});
		});
	}
}
