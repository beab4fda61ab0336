// Pulling a body with the pointer. The grip is a joint to the world, with a spring along each axis.

import { announce } from "./dom.js";
import { add, dot, scale, sub } from "./math.js";

/** @import { Camera } from "./camera.js" */
/** @import { Link } from "./link.js" */
/** @import { Vec } from "./math.js" */

/** The most bodies that the server lets a ray ignore. */
const maxIgnored = 256;

/** @param {Vec} offset from where the body was taken hold of */
function springsTo(offset) {
	const [alongX, alongY, alongZ] = offset.map((rest) => ({ spring: { hertz: 4, dampingRatio: 1, rest } }));
	return { alongX, alongY, alongZ };
}

export class Grip {
	#link;
	#camera;
	#anchor;
	#offset = [0, 0, 0];
	#released = false;
	#wake = () => {};

	/**
	 * Returns a grip on the dynamic body at a place on the screen, if there is one.
	 * @param {Link} link @param {Camera} camera @param {number} x @param {number} y
	 */
	static async at(link, camera, x, y) {
		const ray = { from: camera.eye, to: add(camera.eye, scale(camera.through(x, y), camera.far)) };
		const [hit] = (await link.command("rays", { rays: [ray], ignore: link.model.glass.slice(0, maxIgnored) })).hits;
		const body = hit && link.model.bodies.find(({ id }) => id === hit.body);
		return body && !body.motion ? new Grip(link, camera, body.id, body.name ?? `body ${body.id}`, hit.point) : undefined;
	}

	/** @param {Link} link @param {Camera} camera @param {string} body @param {string} name @param {Vec} anchor */
	constructor(link, camera, body, name, anchor) {
		this.#link = link;
		this.#camera = camera;
		this.#anchor = anchor;
		this.body = body;
		this.name = name;
	}

	/** Moves the grip to a place on the screen, at the depth where it began. @param {number} x @param {number} y */
	moveTo(x, y) {
		const { eye, axes } = this.#camera;
		const direction = this.#camera.through(x, y);
		const reach = dot(sub(this.#anchor, eye), axes.forward) / dot(direction, axes.forward);
		this.#offset = sub(add(eye, scale(direction, reach)), this.#anchor);
		this.#wake();
	}

	release() {
		this.#released = true;
		this.#wake();
	}

	/** Holds the body until it is released, with one request in flight at a time. A paused world runs meanwhile. */
	async hold() {
		const link = this.#link;
		const edit = (/** @type {object} */ one) => link.command("edits", { edits: [one] });
		const wasPaused = !link.model.frame?.running;
		let sent = this.#offset;
		const joint = { type: "sixDof", a: null, b: this.body, anchor: this.#anchor, freedoms: springsTo(sent) };
		const [id] = (await edit({ op: "addJoint", joint })).joints;
		announce("held", this.name);
		try {
			if (wasPaused) await link.command("run");
			while (!this.#released) {
				if (sent === this.#offset) {
					await new Promise((resolve) => {
						this.#wake = () => resolve(undefined);
					});
				} else {
					sent = this.#offset;
					await edit({ op: "updateJoint", id, joint: { freedoms: springsTo(sent) } });
				}
			}
		} finally {
			announce("held", "");
			await edit({ op: "removeJoint", id });
			if (wasPaused) await link.command("pause");
		}
	}
}
