// What the page knows of a world: its bodies and shapes, and their latest poses.

import { add, compose, length, rotate, scale, sub } from "./math.js";
import { box, partFinder, styles } from "./meshes.js";

/** @import { Frame } from "./frame.js" */
/** @import { Vec } from "./math.js" */
/** @import { Mesh, Part, Shape } from "./meshes.js" */

/** @typedef {{id: string, shape: string, name?: string, motion?: string, sensor?: boolean, disabled?: boolean, position?: Vec, rotation?: Vec}} Body */
/** @typedef {{revision: number, bodies: Body[], shapes: Record<string, Shape>}} Contents */
/** @typedef {{mesh: Mesh, glass: boolean, instances: number[]}} Batch the parts that one call draws */

/** A body has three texels in the table that the shaders read: position and visibility, rotation, and colour. */
export const floatsPerBody = 12;
export const bodiesPerRow = 512;

/** A handle is "slot.generation". @param {string} handle */
export const slotOf = (handle) => Number.parseInt(handle, 10);

/** @param {Part} part */
const reachOf = (part) => length(part.position) + part.stretch + (part.mesh === box ? length(part.size) : part.mesh.reach * Math.max(...part.size));

export class Model {
	/** @type {Body[]} */ bodies = [];
	/** @type {Batch[]} */ batches = [];
	/** @type {string[]} the handles of bodies that a click goes through */ glass = [];
	/** @type {Frame | undefined} the latest */ frame;
	/** @type {Set<number>} slots */ asleep = new Set();
	table = new Float32Array(floatsPerBody * bodiesPerRow);
	revision = -1;
	/** The radius of a typical moving body, in metres. */
	grain = 1;
	/** @type {(name: string) => Part[]} */ #partsOf = () => [];

	/** @param {number} slot */
	#makeRoom(slot) {
		if (floatsPerBody * slot < this.table.length) return;
		const grown = new Float32Array(floatsPerBody * bodiesPerRow * Math.ceil((1.5 * (slot + 1)) / bodiesPerRow));
		grown.set(this.table);
		this.table = grown;
	}

	/** @param {Frame} frame */
	takeFrame(frame) {
		const { floats, integers, shorts } = frame.bodies;
		for (let i = 0; i < integers.length; i += 8) {
			const [slot, flags] = [integers[i], integers[i + 7]];
			if (flags & 2) continue; // the new revision's contents will leave it out
			this.#makeRoom(slot);
			const at = floatsPerBody * slot;
			for (let k = 0; k < 3; k++) this.table[at + k] = floats[i + 2 + k];
			for (let k = 0; k < 4; k++) this.table[at + 4 + k] = shorts[2 * i + 10 + k] / 32767;
			this.table[at + 3] = 1;
			if (flags & 1) this.asleep.add(slot);
			else this.asleep.delete(slot);
		}
		this.frame = frame;
	}

	/** @param {Contents} contents */
	takeContents({ revision, bodies, shapes }) {
		this.revision = revision;
		this.bodies = bodies.filter((body) => !body.disabled);
		this.#partsOf = partFinder(shapes, bodies.length);
		for (const body of bodies) this.#makeRoom(slotOf(body.id));
		const radii = this.#subjects().map((body) => this.#radiusOf(body)).sort((a, b) => a - b);
		this.grain = radii[radii.length >> 1] ?? 1;
	}

	/** The bodies that are worth looking at: the dynamic ones, if there are any. */
	#subjects() {
		const dynamic = this.bodies.filter((body) => !body.motion);
		return dynamic.length > 0 ? dynamic : this.bodies;
	}

	/** @param {Body} body */
	#radiusOf(body) {
		return this.#partsOf(body.shape).reduce((most, part) => Math.max(most, reachOf(part)), 0);
	}

	/** @param {Body} body */
	#positionOf(body) {
		const at = floatsPerBody * slotOf(body.id);
		return [...this.table.subarray(at, at + 3)];
	}

	/** A ball that holds the subjects, and the height of the ground below them if that is near. */
	bounds() {
		let [low, high] = [[Infinity, Infinity, Infinity], [-Infinity, -Infinity, -Infinity]];
		for (const body of this.#subjects()) {
			const [position, radius] = [this.#positionOf(body), this.#radiusOf(body)];
			low = low.map((x, k) => Math.min(x, position[k] - radius));
			high = high.map((x, k) => Math.max(x, position[k] + radius));
		}
		if (this.bodies.length === 0) return { centre: [0, 0, 0], radius: 5 };
		const hasGround = this.bodies.some((body) => body.motion === "static");
		if (hasGround && low[1] > 0 && low[1] < 40 * this.grain) low[1] = 0;
		return { centre: scale(add(low, high), 0.5), radius: Math.max(length(sub(high, low)) / 2, 3 * this.grain) };
	}

	/**
	 * Whether a part is a wall or lid that would hide what it holds: a broad, thin box that is no floor.
	 * @param {Body} body @param {Part} part @param {number} middle the height of the middle of the subjects
	 */
	#isWall(body, part, middle) {
		const [thin, broad] = [...part.size].sort((a, b) => a - b);
		if (!body.motion || part.mesh.style !== styles.box || broad < 2 * this.grain || broad < 2 * thin) return false;
		const rotation = body.rotation ?? [0, 0, 0, 1];
		const normal = rotate(compose(rotation, part.rotation), part.size.map((half) => (half === thin ? 1 : 0)));
		const height = add(body.position ?? [0, 0, 0], rotate(rotation, part.position))[1];
		return Math.abs(normal[1]) < 0.5 || height > middle || this.#partsOf(body.shape).length > 3;
	}

	/** Groups the bodies' parts by mesh. @param {boolean} glassWalls */
	arrange(glassWalls) {
		const middle = this.bounds().centre[1];
		/** @type {Map<Mesh, Batch>[]} */
		const groups = [new Map(), new Map()];
		const clear = new Set();
		for (const body of this.bodies) {
			for (const part of this.#partsOf(body.shape)) {
				const glass = body.sensor === true || (glassWalls && this.#isWall(body, part, middle));
				const batch = groups[Number(glass)].get(part.mesh) ?? { mesh: part.mesh, glass, instances: [] };
				groups[Number(glass)].set(part.mesh, batch);
				batch.instances.push(...part.position, slotOf(body.id), ...part.rotation, ...part.size, part.stretch);
				if (glass) clear.add(body.id);
			}
		}
		this.batches = groups.flatMap((group) => [...group.values()]);
		this.glass = [...clear];
	}
}
