// The faces of a convex hull, of which a scene gives only the corners.

import { cross, dot, length, sub, unit } from "./math.js";

/** @import { Vec } from "./math.js" */

/**
 * Adds the points one by one to a first tetrahedron, replacing the faces that each can see.
 * @param {Vec[]} points not all in one plane
 * @returns {number[][]} triangles, counter-clockwise from outside
 */
export function hullTriangles(points) {
	/** @param {(p: Vec) => number} score */
	const best = (score) => points.reduce((top, p, i) => (score(p) > score(points[top]) ? i : top), 0);
	/** @type {(...corners: number[]) => {corners: number[], normal: Vec}} */
	const face = (...corners) => {
		const [p, q, r] = corners.map((i) => points[i]);
		return { corners, normal: unit(cross(sub(q, p), sub(r, p))) };
	};
	/** @type {(f: ReturnType<typeof face>, p: Vec) => number} */
	const height = (f, p) => dot(f.normal, sub(p, points[f.corners[0]]));

	const b = best((p) => length(sub(p, points[0])));
	const span = sub(points[b], points[0]);
	const c = best((p) => length(cross(span, sub(p, points[0]))));
	const base = face(0, b, c);
	const d = best((p) => Math.abs(height(base, p)));
	const [u, v] = height(base, points[d]) > 0 ? [c, b] : [b, c];
	let faces = [face(0, u, v), face(0, d, u), face(u, d, v), face(v, d, 0)];

	const noise = 1e-9 * length(span);
	points.forEach((point, index) => {
		const seen = new Set(faces.filter((f) => height(f, point) > noise));
		const edges = [...seen].flatMap(({ corners }) => corners.map((from, i) => [from, corners[(i + 1) % 3]]));
		const inner = new Set(edges.map(([from, to]) => `${to} ${from}`));
		const horizon = edges.filter(([from, to]) => !inner.has(`${from} ${to}`));
		faces = faces.filter((f) => !seen.has(f)).concat(horizon.map(([from, to]) => face(from, to, index)));
	});
	return faces.map((f) => f.corners);
}
