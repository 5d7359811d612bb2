// A chart as hermes_suite/charts/chart.py defines it, and the arithmetic of its axes.

export type Kind =
  | "column"
  | "bar"
  | "line"
  | "area"
  | "dots"
  | "scatter"
  | "histogram"
  | "donut"
  | "heatmap"
  | "tiles"

export interface Series {
  name: string
  values: (number | null)[]
}

export interface ChartValue {
  kind: Kind
  title: string
  x?: string[] | number[]
  series?: Series[]
  x_label?: string
  y_label?: string
  references?: { label: string; value: number }[]
  tiles?: { label: string; value: string }[]
  caption?: string
}

/** What each kind of plot is given. */
export interface PlotProps {
  chart: ChartValue
  x: (string | number)[]
  /** Those that are switched on. */
  series: (Series & { colour: string })[]
  width: number
  /** Told the position in `x` of a mark that is pressed and, in a heatmap, its row. */
  onPick?(index: number, series?: string): void
}

const HUES = [250, 58, 160, 335, 205, 100, 22, 295]

export const colour = (index: number) =>
  `oklch(from var(--ink) calc(${index % 16 < 8 ? 0.57 : 0.44} + 0.18 * var(--dark)) 0.135 ${HUES[index % 8]})`

const FULL = new Intl.NumberFormat("en", { maximumFractionDigits: 2 })
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 })
const TINY = new Intl.NumberFormat("en", { notation: "scientific", maximumSignificantDigits: 4 })
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 })
const EXACT = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 })

export function figure(value: number | null | undefined) {
  if (typeof value !== "number") return "–"
  const size = Math.abs(value)
  return (size >= 10 ? FULL : size && size < 1e-5 ? TINY : SMALL).format(value)
}

/** Shortened if it is large, or stands among figures that are. */
export const short = (value: number | null | undefined, among = Math.abs(value ?? 0)) =>
  value && among >= 100_000 ? COMPACT.format(value) : figure(value)

export const isYear = (value: unknown) =>
  Number.isInteger(value) && (value as number) >= 1000 && (value as number) < 3000

/** The least and the greatest of the series and the reference lines, and of `also`. */
export function extent({ chart, series }: PlotProps, ...also: number[]) {
  const all = [
    also,
    chart.references?.map(({ value }) => value) ?? [],
    ...series.map((s) => s.values),
  ]
  return range(all.flat().filter((value) => value !== null))
}

export function range(values: number[]): [number, number] {
  if (!values.length) return [0, 1]
  const low = values.reduce((a, b) => Math.min(a, b))
  const high = values.reduce((a, b) => Math.max(a, b))
  const room = low < high ? 0 : Math.abs(low) / 10 || 1
  return [low && low - room, high + room]
}

/** Round values that cover a range, each with a label that tells it from the next. */
export function ticks([low, high]: [number, number], count: number, least = 0) {
  const rough = Math.max((high - low) / count, least)
  const power = 10 ** Math.floor(Math.log10(rough))
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10)
  const first = Math.floor(low / step + 1e-9)
  const length = Math.ceil(high / step - 1e-9) - first + 1
  const values = Array.from({ length }, (_, at) => (first + at) * step || 0)
  const largest = Math.max(-low, high)
  const close = step < largest / 500
  const format = largest >= 10_000 && !close ? COMPACT : largest < 1e-5 && !close ? TINY : EXACT
  return values.map((value) => ({ value, label: (value ? format : EXACT).format(value) }))
}

/** In pixels, roughly. East Asian letters take twice the room. */
export const textWidth = (text: string) =>
  [...text].reduce((sum, letter) => sum + (letter >= "\u2e80" ? 12 : 7), 0)

export function clipped(text: string, width: number) {
  const letters = [...text].slice(0, 100)
  if (textWidth(text) <= width) return text
  while (letters.length > 1 && textWidth(letters.join("")) > width - 8) letters.pop()
  return `${letters.join("")}…`
}
