// The colours of bodies.

import { floatsPerBody, slotOf } from "./model.js";

/** @import { Model } from "./model.js" */

/** A colour as the amounts of light that the shaders work with. @param {number} hex */
const linear = (hex) => [16, 8, 0].map((shift) => (((hex >> shift) & 255) / 255) ** 2.2);

const palette = [0xf2704e, 0x2fa9b3, 0xffb943, 0x3f72c9, 0xe2506b, 0x62c190, 0xf4e6cd, 0x8a6bd1].map(linear);
const scenery = linear(0xc3cddb);
const driven = linear(0x7d8fa9);
const resting = linear(0x75839b);
const awake = linear(0xffa133);
const together = linear(0xe2506b); // an island that all workers solved
const held = linear(0xb8ff5c);

/** Scatters numbers over the palette, so that neighbours in a grid rarely match. @param {number} n */
function scattered(n) {
	const mixed = Math.imul(n ^ (n >>> 3), 0x9e3779b1);
	return palette[(Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 16) % palette.length];
}

/** @param {number} worker from 0, or −1 for all of them, or −2 for none */
const ofWorker = (worker) => (worker >= 0 ? palette[(worker + 1) % palette.length] : worker === -1 ? together : palette[6]);

/**
 * Writes every body's colour into the model's table. The fourth number says whether the body is scenery.
 * @param {Model} model @param {string} mode @param {string} heldBody its handle, or nothing
 */
export function paint(model, mode, heldBody) {
	const { table } = model;
	for (const body of model.bodies) {
		const slot = slotOf(body.id);
		let colour = resting;
		if (body.motion) colour = body.motion === "static" ? scenery : driven;
		else if (mode === "body") colour = scattered(slot);
		else if (mode === "sleep" && !model.asleep.has(slot)) colour = awake;
		table.set(colour, floatsPerBody * slot + 8);
		table[floatsPerBody * slot + 11] = body.motion === "static" ? 1 : 0;
	}
	const islands = (mode === "island" || mode === "worker") && model.frame ? model.frame.islands : [];
	for (let i = 0; i < islands.length; i += 3) {
		table.set(mode === "island" ? scattered(islands[i + 1]) : ofWorker(islands[i + 2]), floatsPerBody * islands[i] + 8);
	}
	if (heldBody) table.set(held, floatsPerBody * slotOf(heldBody) + 8);
}
