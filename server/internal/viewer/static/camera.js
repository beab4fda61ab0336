// A camera that circles a point.

import { add, axesAlong, clamp, matrixOf, measure, scale, sub, unit } from "./math.js";

/** @import { Vec } from "./math.js" */

/** The tangent of half the vertical field of view. */
const spread = 0.32;

export class Camera {
	target = [0, 0, 0];
	distance = 10;
	yaw = 0.6;
	pitch = 0.42;
	aspect = 1;

	get axes() {
		const level = Math.cos(this.pitch);
		return axesAlong([-level * Math.sin(this.yaw), -Math.sin(this.pitch), -level * Math.cos(this.yaw)]);
	}

	get eye() {
		return sub(this.target, scale(this.axes.forward, this.distance));
	}

	get far() {
		return 60 * this.distance;
	}

	/** From the world to clip space. */
	get matrix() {
		const { axes, eye, far } = this;
		const near = this.distance / 40;
		return matrixOf([
			measure(axes.right, eye, 1 / (spread * this.aspect)),
			measure(axes.up, eye, 1 / spread),
			measure(axes.forward, eye, (far + near) / (far - near), (-2 * far * near) / (far - near)),
			measure(axes.forward, eye, 1),
		]);
	}

	/** @param {{centre: Vec, radius: number}} ball to bring into view */
	frame({ centre, radius }) {
		this.target = centre;
		this.distance = (0.9 * radius) / (spread * Math.min(1, this.aspect));
	}

	// Places and moves on the screen are in halves of its height, from its middle, with y up.

	/** @param {number} dx @param {number} dy */
	orbit(dx, dy) {
		this.yaw -= 2 * dx;
		this.pitch = clamp(this.pitch - 2 * dy, -1.5, 1.5);
	}

	/** @param {number} dx @param {number} dy */
	pan(dx, dy) {
		const { right, up } = this.axes;
		this.target = sub(this.target, scale(add(scale(right, dx), scale(up, dy)), spread * this.distance));
	}

	/** @param {number} factor */
	zoom(factor) {
		this.distance = clamp(this.distance * factor, 1e-3, 1e6);
	}

	/** The direction from the eye through a place on the screen. @param {number} x @param {number} y */
	through(x, y) {
		const { forward, right, up } = this.axes;
		return unit(add(forward, scale(add(scale(right, x), scale(up, y)), spread)));
	}
}
