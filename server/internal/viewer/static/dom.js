// The page's elements. Text from a server only ever goes into them as textContent, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
	const found = document.getElementById(id);
	if (!(found instanceof type)) throw new Error(`the page has no ${type.name} called ${id}`);
	return found;
}

/** Sets an element's text. @param {string} id @param {string} text */
export function show(id, text) {
	element(id, HTMLElement).textContent = text;
}

/** Shows a panel with some text, or hides it if there is none. @param {string} id @param {string} text */
export function announce(id, text) {
	show(id, text);
	element(id, HTMLElement).hidden = text === "";
}

/** @param {unknown} error */
export function report(error) {
	announce("notice", error instanceof Error ? error.message : String(error));
}

/** Gives a canvas a pixel for each of the screen's. @param {HTMLCanvasElement} canvas */
export function fit(canvas) {
	const ratio = Math.min(devicePixelRatio, 2);
	const width = Math.max(1, Math.round(canvas.clientWidth * ratio));
	const height = Math.max(1, Math.round(canvas.clientHeight * ratio));
	if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
}
