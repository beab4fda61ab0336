// What the page knows of a world: its bodies and shapes, and their latest poses.
//
// The camera, the lights and all else that needs an up work in the frame of the stage, where that is +Y. The table and the
// server have the frame of the world.

import { add, compose, cross, inverse, length, rotate, sub, unit } from "./math.js";
import { partFinder, styles, visorOf, wheel } from "./meshes.js";
import { findWalls } from "./walls.js";

/** @import { Frame } from "./frame.js" */
/** @import { Vec } from "./math.js" */
/** @import { Mesh, Part, Shape } from "./meshes.js" */

/** @typedef {{id: string, shape: string, name?: string, motion?: "static" | "kinematic", sensor?: boolean, disabled?: boolean, linearVelocity?: Vec, angularVelocity?: Vec}} Body */
/** @typedef {{type: string, a: string | null, b: string | null, frames?: Record<"a" | "b", {position?: Vec}>}} Joint */
/**
 * @typedef {object} Contents
 * @property {Vec} gravity
 * @property {Body[]} bodies
 * @property {Joint[]} joints
 * @property {Record<string, Shape>} shapes
 * @property {{name: string, links: {body: string}[]}[]} robots
 * @property {{id: string, shape?: string}[]} characters
 * @property {{id: string}[]} vehicles
 */
/** @typedef {{mesh: Mesh, glass: boolean, instances: number[]}} Batch the parts that one call draws */
/** @typedef {{body: Body, part: Part, centre: Vec, axes: Vec[], half: Vec}} Box around a part, on the stage */

/** A body has three texels in the table that the shaders read: position and visibility, rotation, and colour. */
export const floatsPerBody = 12;
export const bodiesPerRow = 512;

/** A handle is "slot.generation". @param {string} handle */
export const slotOf = (handle) => Number.parseInt(handle, 10);

/** Half the sides of the box around a part. @param {Part} part */
const halfOf = ({ mesh, size, stretch }) => mesh.half.map((half, k) => half * size[k] + (k === 1 ? stretch : 0));

/** @param {Part} part */
function reachOf(part) {
	const own = part.mesh.style === styles.box ? length(part.size) : part.mesh.reach * Math.max(...part.size);
	return length(part.position) + part.stretch + own;
}

/** The turn that takes the axis that is most against gravity to +Y. @param {Vec} gravity */
function uprightFor(gravity) {
	const most = Math.max(...gravity.map(Math.abs));
	if (Math.abs(gravity[1]) === most) return gravity[1] > 0 ? [1, 0, 0, 0] : [0, 0, 0, 1];
	const axis = gravity.findIndex((x) => Math.abs(x) === most);
	return unit([...cross(gravity.map((x, k) => (k === axis ? -Math.sign(x) : 0)), [0, 1, 0]), 1]);
}

export class Model {
	/** From the world to the stage. */
	upright = [0, 0, 0, 1];
	/** Whether it has had contents. */
	filled = false;
	/** @type {Body[]} those that are enabled */ bodies = [];
	/** @type {Map<string, Body>} all */ byId = new Map();
	/** @type {Joint[]} as they were at the last revision */ joints = [];
	/** @type {Record<string, Shape>} */ shapes = {};
	/** @type {Set<string>} the handles of their bodies */ characters = new Set();
	/** @type {Set<string>} those that are round, and need a visor to show where they face */ #visored = new Set();
	/** @type {Map<string, string>} what some bodies are part of, in words */ roles = new Map();
	/** @type {Body[]} those that are worth looking at */ subjects = [];
	/** @type {Batch[]} */ batches = [];
	/** @type {Batch} */ wheels = { mesh: wheel, glass: false, instances: [] };
	/** @type {Set<string>} the handles of bodies that a click goes through */ glass = new Set();
	/** @type {Frame | undefined} the latest */ frame;
	/** @type {Set<number>} slots */ asleep = new Set();
	table = new Float32Array(floatsPerBody * bodiesPerRow);
	/** How many workers have been seen to solve an island. */
	workers = 0;
	/** The radius of a typical moving body, in metres. */
	grain = 1;
	/** @type {(name: string) => Part[]} */ #partsOf = () => [];
	/** @type {boolean | undefined} what the batches were made for */ #glassWalls;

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
		for (let i = 2; i < frame.islands.length; i += 3) this.workers = Math.max(this.workers, frame.islands[i] + 1);
		this.#takeWheels(frame.wheels);
		this.frame = frame;
	}

	/** A wheel is drawn as a part of its chassis, in a new place in each frame. @param {Frame["wheels"]} section */
	#takeWheels({ floats, integers }) {
		if (floats.length === 0 && this.wheels.instances.length === 0) return;
		const instances = [];
		for (let i = 0; i < floats.length; i += 11) {
			const [radius, halfWidth] = [floats[i + 9], floats[i + 10] / 2 || 0.3 * floats[i + 9]];
			const chassis = `${integers[i]}.${integers[i + 1]}`;
			if (this.byId.get(chassis)?.disabled) continue;
			const { position, rotation } = this.worldPoseOf(chassis);
			const turn = compose([...floats.subarray(i + 5, i + 9)], [0, 0, Math.SQRT1_2, Math.SQRT1_2]); // the mesh turns about Y, and a wheel about X
			const place = rotate(inverse(rotation), sub([...floats.subarray(i + 2, i + 5)], position));
			instances.push(...place, integers[i], ...compose(inverse(rotation), turn), radius, halfWidth, radius, 0);
		}
		this.wheels = { ...this.wheels, instances };
	}

	/** @param {Contents} contents */
	takeContents({ gravity, bodies, joints, shapes, robots, characters, vehicles }) {
		this.filled = true;
		this.upright = uprightFor(gravity);
		this.byId = new Map(bodies.map((body) => [body.id, body]));
		this.bodies = bodies.filter((body) => !body.disabled);
		this.joints = joints;
		this.shapes = shapes;
		this.characters = new Set(characters.map(({ id }) => id));
		this.#visored = new Set(characters.filter(({ shape }) => shape === undefined).map(({ id }) => id));
		this.roles = new Map();
		for (const { name, links } of robots) for (const { body } of links) this.roles.set(body, `link of the robot ${name}`);
		for (const { id } of vehicles) this.roles.set(id, "chassis of a vehicle");
		for (const body of this.characters) this.roles.set(body, "character");
		this.#partsOf = partFinder(shapes, bodies.length);
		this.#glassWalls = undefined;
		for (const body of bodies) this.#makeRoom(slotOf(body.id));

		const moving = this.bodies.filter((body) => !body.motion);
		this.subjects = moving.length > 0 ? moving : this.bodies.filter((body) => shapes[body.shape].type !== "plane");
		if (this.frame) this.#takeWheels(this.frame.wheels);
		const radii = this.subjects.map((body) => this.radiusOf(body)).sort((a, b) => a - b);
		this.grain = radii[radii.length >> 1] ?? 1;
	}

	/** @param {string} handle */
	nameOf(handle) {
		return this.byId.get(handle)?.name ?? `body ${handle}`;
	}

	/** @param {Vec} v in the world */
	toStage(v) {
		return rotate(this.upright, v);
	}

	/** @param {Vec} v on the stage */
	toWorld(v) {
		return rotate(inverse(this.upright), v);
	}

	/** On the stage. @param {string} handle */
	poseOf(handle) {
		const { position, rotation } = this.worldPoseOf(handle);
		return { position: this.toStage(position), rotation: compose(this.upright, rotation) };
	}

	/** @param {string} handle */
	worldPoseOf(handle) {
		const at = floatsPerBody * slotOf(handle);
		return { position: [...this.table.subarray(at, at + 3)], rotation: [...this.table.subarray(at + 4, at + 8)] };
	}

	/** @param {Body} body */
	radiusOf(body) {
		return this.#partsOf(body.shape).reduce((most, part) => Math.max(most, reachOf(part)), 0);
	}

	/** @param {Body} body @returns {Box[]} */
	boxesOf(body) {
		const { position, rotation } = this.poseOf(body.id);
		return this.#partsOf(body.shape).map((part) => {
			const turn = compose(rotation, part.rotation);
			const centre = add(add(position, rotate(rotation, part.position)), rotate(turn, part.mesh.centre.map((x, k) => x * part.size[k])));
			return { body, part, centre, axes: [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((axis) => rotate(turn, axis)), half: halfOf(part) };
		});
	}

	/** The boxes of the solid parts that nothing can push. */
	scenery() {
		return this.bodies.filter(({ motion, sensor }) => motion && !sensor).flatMap((body) => this.boxesOf(body));
	}

	/** Groups the bodies' parts by mesh. @param {boolean} glassWalls */
	arrange(glassWalls) {
		if (glassWalls === this.#glassWalls) return;
		this.#glassWalls = glassWalls;
		/** @type {Map<Body, Set<Part>>} */
		const walls = new Map();
		for (const { body, part } of glassWalls ? findWalls(this) : []) walls.set(body, (walls.get(body) ?? new Set()).add(part));
		/** @type {Map<Mesh, Batch>[]} */
		const groups = [new Map(), new Map()];
		this.glass = new Set();
		for (const body of this.bodies) {
			const parts = this.#partsOf(body.shape);
			for (const part of this.#visored.has(body.id) ? [...parts, visorOf(parts[0])] : parts) {
				const glass = body.sensor === true || walls.get(body)?.has(part) === true;
				const batch = groups[Number(glass)].get(part.mesh) ?? { mesh: part.mesh, glass, instances: [] };
				groups[Number(glass)].set(part.mesh, batch);
				batch.instances.push(...part.position, slotOf(body.id), ...part.rotation, ...part.size, part.stretch);
				if (glass) this.glass.add(body.id);
			}
		}
		this.batches = groups.flatMap((group) => [...group.values()]);
	}
}
