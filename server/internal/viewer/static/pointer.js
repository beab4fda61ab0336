// The mouse and fingers on the canvas.

import { report } from "./dom.js";
import { Grip } from "./grip.js";

/** @import { Camera } from "./camera.js" */
/** @import { Link } from "./link.js" */

export class Pointer {
	/** @type {Grip | undefined} */ grip;
	/** @type {Map<number, number[]>} where each pointer that is down was last */ #down = new Map();
	/** @type {"picking" | "orbit" | "pan" | "grip"} */ #mode = "orbit";
	#presses = 0;
	#latest = [0, 0];
	#canvas;
	#camera;
	#redraw;

	/** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {() => Link | undefined} link @param {() => void} redraw */
	constructor(canvas, camera, link, redraw) {
		this.#canvas = canvas;
		this.#camera = camera;
		this.#redraw = redraw;
		canvas.onpointerdown = (event) => this.#press(event, link()).catch(report);
		canvas.onpointermove = (event) => this.#move(event);
		canvas.onpointerup = canvas.onpointercancel = (event) => {
			this.#down.delete(event.pointerId);
			this.grip?.release();
		};
		canvas.oncontextmenu = (event) => event.preventDefault();
		canvas.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
		addEventListener("pagehide", () => this.grip?.release());
	}

	/** @param {PointerEvent} event */
	#place({ clientX, clientY }) {
		const { clientWidth, clientHeight } = this.#canvas;
		return [(2 * clientX - clientWidth) / clientHeight, 1 - (2 * clientY) / clientHeight];
	}

	/** @param {WheelEvent} event */
	#scroll(event) {
		event.preventDefault();
		this.#camera.zoom(Math.exp(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.001 : 0.03)));
		this.#redraw();
	}

	/** @param {PointerEvent} event @param {Link | undefined} link */
	async #press(event, link) {
		const [x, y] = this.#place(event);
		const press = ++this.#presses;
		this.#canvas.setPointerCapture(event.pointerId);
		this.#latest = [x, y];
		this.#down.set(event.pointerId, this.#latest);
		this.grip?.release();
		this.#mode = event.button !== 0 || event.shiftKey || this.#down.size > 1 ? "pan" : "orbit";
		if (this.#mode === "pan" || event.altKey || !link) return;

		// Only the server knows what is under the pointer. Until it answers, the camera stays still.
		this.#mode = "picking";
		const grip = await Grip.at(link, this.#camera, x, y).catch(() => undefined);
		if (press !== this.#presses) return;
		const now = this.#latest;
		this.#mode = grip ? "grip" : "orbit";
		if (!grip) this.#camera.orbit(now[0] - x, now[1] - y);
		this.#redraw();
		if (!grip || !this.#down.has(event.pointerId)) return;
		this.grip = grip;
		grip.moveTo(now[0], now[1]);
		await grip.hold().finally(() => {
			if (this.grip === grip) this.grip = undefined;
			this.#redraw();
		});
	}

	/** @param {PointerEvent} event */
	#move(event) {
		const before = this.#down.get(event.pointerId);
		if (!before) return;
		const [x, y] = this.#place(event);
		const other = [...this.#down.values()].find((place) => place !== before);
		this.#latest = [x, y];
		this.#down.set(event.pointerId, this.#latest);
		if (other) this.#camera.zoom(Math.hypot(before[0] - other[0], before[1] - other[1]) / Math.hypot(x - other[0], y - other[1]) || 1);
		if (this.#mode === "grip") this.grip?.moveTo(x, y);
		if (this.#mode === "orbit") this.#camera.orbit(x - before[0], y - before[1]);
		if (this.#mode === "pan") this.#camera.pan((x - before[0]) / this.#down.size, (y - before[1]) / this.#down.size);
		this.#redraw();
	}
}
