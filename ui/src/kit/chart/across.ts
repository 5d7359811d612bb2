// The horizontal axis of a plane: where each position lies, and what is written below.
import { clipped, figure, isYear, type PlotProps, range, textWidth, ticks } from "./values"

export interface Across {
  /** The centre of each position, in pixels. */
  centres: number[]
  /** The room that a column at a position has. */
  band(index: number): number
  labels: { at: number; text: string }[]
  name(index: number): string
}

const ISO_DATE = /^\d{4}-\d\d(-\d\d([T ]\d\d:\d\d.*)?)?$/

export function across({ chart: { kind }, x }: PlotProps, left: number, right: number): Across {
  const banded = kind === "column" || kind === "dots"
  if (!banded && x.every((value) => typeof value === "number"))
    return numeric(x, kind === "histogram", left, right)
  const months = x.length > 1 && x.every((label) => /^\d{4}-\d\d-01$/.test(`${label}`))
  const texts = x.map((label) => `${label}`.slice(0, months ? 7 : undefined))
  const band = (right - left) / x.length
  const times = texts.map((text) => (!banded && ISO_DATE.test(text) ? Date.parse(text) : NaN))
  const [first, last] = range(times)
  // Dates lie where their size puts them, so that a gap shows.
  const share = (at: number) =>
    x.length > 1 && times.every(Number.isFinite)
      ? (((times[at] ?? 0) - first) / (last - first)) * (x.length - 1)
      : at
  const centres = texts.map((_, at) => left + band * (share(at) + 0.5))
  const widest = Math.max(...texts.map(textWidth))
  const room = Math.min(widest, Math.max(band - 6, 120))
  const labels: Across["labels"] = []
  for (const [index, centre] of centres.entries()) {
    const at = Math.max(room / 2, Math.min(centre, right + 12 - room / 2))
    if (Math.abs(at - centre) < 1 || index === 0)
      if (at - (labels.at(-1)?.at ?? -Infinity) >= room + 5.9)
        labels.push({ at, text: clipped(texts[index] ?? "", room) })
  }
  return { centres, band: () => band, labels, name: (index) => texts[index] ?? "" }
}

function numeric(x: number[], binned: boolean, left: number, right: number): Across {
  const [low, high] = range(x)
  const years = x.every(isYear)
  const at = (value: number) => left + 8 + ((value - low) / (high - low)) * (right - left - 22)
  const written = (value = 0) => (years ? String(value) : figure(value))
  const next = (index: number) => x[index + 1] ?? 0
  const marks = ticks(
    [low, high],
    Math.max(4, (right - left) / 70),
    Number(x.every(Number.isInteger)),
  )
  return {
    centres: binned ? x.slice(0, -1).map((edge, i) => at((edge + next(i)) / 2)) : x.map(at),
    band: (index) => at(next(index)) - at(x[index] ?? 0),
    labels: marks
      .filter(({ value }) => value >= low && value <= high)
      .map(({ value, label }) => ({ at: at(value), text: years ? String(value) : label })),
    name: (index) => written(x[index]) + (binned ? ` to ${written(next(index))}` : ""),
  }
}
