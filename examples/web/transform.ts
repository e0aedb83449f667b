/** Between pixels and waves: an orthonormal transform, so that white noise stays white. */

export const SIDE = 256;
const AREA = SIDE * SIDE;
export const ELEMENTS = 3 * AREA;

/** Brightness, red against blue, and green against both. */
const COLOURS = [
  [1, 1, 1].map((it) => it / Math.sqrt(3)),
  [1, 0, -1].map((it) => it / Math.sqrt(2)),
  [-1, 2, -1].map((it) => it / Math.sqrt(6)),
];

/** The waves of RGBA pixels, colour by colour and row by row. Black is -1, and white 1. */
export function toWaves(pixels: Uint8ClampedArray): Float64Array {
  const planes = new Float64Array(ELEMENTS);
  COLOURS.forEach(([r, g, b], colour) => {
    for (let i = 0; i < AREA; i++) {
      const sum = r * pixels[4 * i] + g * pixels[4 * i + 1] + b * pixels[4 * i + 2];
      planes[colour * AREA + i] = sum / 127.5 - (r + g + b);
    }
  });
  return onLines(planes, cosines);
}

export function toPixels(waves: Float64Array): Uint8ClampedArray<ArrayBuffer> {
  const planes = onLines(waves.slice(), inverseCosines);
  const pixels = new Uint8ClampedArray(4 * AREA).fill(255);
  for (let channel = 0; channel < 3; channel++) {
    const [a, b, c] = COLOURS.map((colour) => colour[channel]);
    for (let i = 0; i < AREA; i++) {
      const value = a * planes[i] + b * planes[AREA + i] + c * planes[2 * AREA + i];
      pixels[4 * i + channel] = 127.5 * (value + 1);
    }
  }
  return pixels;
}

/** Transforms every row of each plane in place, and then every column. */
function onLines(planes: Float64Array, transform: (line: Float64Array) => void): Float64Array {
  const line = new Float64Array(SIDE);
  for (let plane = 0; plane < ELEMENTS; plane += AREA) {
    for (const along of [1, SIDE]) {
      for (let across = 0; across < SIDE; across++) {
        const start = plane + (across * SIDE) / along;
        for (let i = 0; i < SIDE; i++) line[i] = planes[start + i * along];
        transform(line);
        for (let i = 0; i < SIDE; i++) planes[start + i * along] = line[i];
      }
    }
  }
  return planes;
}

// The discrete cosine transform by Lee's halving: the even waves of a line are those of its folded
// sum, and the odd ones come from its folded difference.

const spare = new Float64Array(SIDE);

/** Entry `half + i` weighs difference i of a fold into halves of that length. */
const WEIGHTS = Float64Array.from({ length: SIDE }, (_, entry) => {
  const half = 2 ** (31 - Math.clz32(entry));
  return 0.5 / Math.cos(((entry - half + 0.5) * Math.PI) / (2 * half));
});

function normalise(line: Float64Array): void {
  for (let i = 0; i < SIDE; i++) line[i] *= Math.sqrt((i ? 2 : 1) / SIDE);
}

function cosines(line: Float64Array): void {
  fold(line, spare, 0, SIDE / 2);
  normalise(line);
}

function inverseCosines(line: Float64Array): void {
  normalise(line);
  unfold(line, spare, 0, SIDE / 2);
}

function fold(x: Float64Array, y: Float64Array, at: number, half: number): void {
  for (let i = 0; i < half; i++) {
    const [first, last] = [x[at + i], x[at + 2 * half - 1 - i]];
    y[at + i] = first + last;
    y[at + half + i] = (first - last) * WEIGHTS[half + i];
  }
  if (half > 1) for (const part of [at, at + half]) fold(y, x, part, half / 2);
  for (let i = 0; i < half; i++) {
    x[at + 2 * i] = y[at + i];
    x[at + 2 * i + 1] = y[at + half + i] + (i + 1 < half ? y[at + half + i + 1] : 0);
  }
}

/** The transpose of `fold`. */
function unfold(x: Float64Array, y: Float64Array, at: number, half: number): void {
  for (let i = 0; i < half; i++) {
    y[at + i] = x[at + 2 * i];
    y[at + half + i] = x[at + 2 * i + 1] + (i ? x[at + 2 * i - 1] : 0);
  }
  if (half > 1) for (const part of [at, at + half]) unfold(y, x, part, half / 2);
  for (let i = 0; i < half; i++) {
    const difference = y[at + half + i] * WEIGHTS[half + i];
    x[at + i] = y[at + i] + difference;
    x[at + 2 * half - 1 - i] = y[at + i] - difference;
  }
}
