// The kinds that lie on two axes: column, histogram, line, area, dots and scatter.
import { type CSSProperties, type KeyboardEvent, type PointerEvent, useState } from "react"
import { type Across, across } from "./across"
import { colour, extent, figure, type PlotProps, textWidth, ticks } from "./values"

const [TOP, BOTTOM, HEIGHT] = [10, 216, 240]

export function Plane(props: PlotProps) {
  const { chart, series, width, onPick } = props
  const [pointed, setPointed] = useState<number>()
  const fromZero = ["column", "histogram", "area"].includes(chart.kind)
  const levels = ticks(extent(props, ...(fromZero ? [0] : [])), 5)
  const [low, high] = [levels[0]?.value ?? 0, levels.at(-1)?.value ?? 1]
  const y = (value: number) => BOTTOM - ((value - low) / (high - low)) * (BOTTOM - TOP)
  const left = Math.max(...levels.map(({ label }) => textWidth(label))) + 10
  const axis = across(props, left, width - 12)
  const centre = axis.centres[pointed ?? -1]

  function point(event: PointerEvent) {
    const frame = event.currentTarget.getBoundingClientRect()
    const [px, py] = [event.clientX - frame.left, event.clientY - frame.top]
    const rise = (at: number) =>
      Math.min(...series.map((s) => Math.abs(y(s.values[at] ?? low) - py)))
    const far = axis.centres.map((x, at) =>
      Math.hypot(x - px, chart.kind === "scatter" ? rise(at) : 0),
    )
    setPointed(far.indexOf(far.reduce((a, b) => Math.min(a, b))))
  }

  function press(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key]
    if (event.key === "Enter" && pointed !== undefined) onPick?.(pointed)
    if (!step) return
    event.preventDefault()
    setPointed(Math.max(0, Math.min((pointed ?? 0) + step, axis.centres.length - 1)))
  }

  const at = pointed ?? 0
  const readings = series.map(({ name, values }) => `${name} ${figure(values[at])}`)
  return (
    <div className="plane">
      <p className="muted small">{chart.y_label}</p>
      {/* To a screen reader, a slider that says the values at each position. */}
      <div
        role="slider"
        aria-label={chart.title}
        aria-valuemin={0}
        aria-valuemax={axis.centres.length - 1}
        aria-valuenow={at}
        aria-valuetext={`${axis.name(at)}: ${readings.join(", ")}`}
        tabIndex={0}
        style={{ cursor: onPick && "pointer" }}
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={() => setPointed(undefined)}
        onFocus={() => setPointed(at)}
        onBlur={() => setPointed(undefined)}
        onKeyDown={press}
        onClick={() => onPick?.(at)}
      >
        <svg width={width} height={HEIGHT} aria-hidden="true">
          {levels.map(({ value, label }) => (
            <g key={value} transform={`translate(0 ${y(value)})`}>
              <line className={value ? "level" : "zero"} x1={left} x2={width - 12} />
              <text x={left - 6} dy="0.35em" textAnchor="end">
                {label}
              </text>
            </g>
          ))}
          {axis.labels.map(({ at, text }) => (
            <text key={at} x={at} y={BOTTOM + 17} textAnchor="middle">
              {text}
            </text>
          ))}
          {centre !== undefined && (
            <line className="zero" x1={centre} x2={centre} y1={TOP} y2={BOTTOM} />
          )}
          {series.map((one, index) => (
            <g key={index} style={{ color: one.colour }}>
              <Marks {...props} {...{ axis, y, index, pointed }} />
            </g>
          ))}
          {chart.references?.map(({ value }, key) => (
            <line
              key={key}
              className={`rule-${key % 2}`}
              x1={left}
              x2={width - 12}
              y1={y(value)}
              y2={y(value)}
            />
          ))}
        </svg>
        {centre !== undefined && (
          <div
            className="readout"
            style={centre > width / 2 ? { right: width - centre + 12 } : { left: centre + 12 }}
          >
            <b>{axis.name(at)}</b>
            {series.map(({ name, values, colour }, key) => (
              <p key={key}>
                <i style={{ "--mark": colour } as CSSProperties} />
                {name} <b>{figure(values[at])}</b>
              </p>
            ))}
          </div>
        )}
      </div>
      <p className="muted small x-name">{chart.x_label}</p>
    </div>
  )
}

interface MarksProps extends PlotProps {
  axis: Across
  y(value: number): number
  /** Which series. */
  index: number
  pointed?: number
}

function Marks({ chart, series, axis, y, index, pointed }: MarksProps) {
  const { kind } = chart
  const values = series[index]?.values ?? []
  const side = (index + 0.5) / series.length - 0.5
  const points = axis.centres.flatMap((x, at) => {
    const value = values[at]
    return typeof value === "number" ? { x, at, value } : []
  })
  if (kind === "column" || kind === "histogram") {
    const signed = chart.series?.length === 1 && points.some(({ value }) => value > 0)
    return points.map(({ x, at, value }) => {
      const room =
        kind === "column" ? Math.min(axis.band(at) * 0.76, 72 * series.length) : axis.band(at)
      const size = room / series.length
      return (
        <rect
          key={at}
          x={x + side * room - size / 2}
          y={y(Math.max(value, 0))}
          width={Math.max(size - 1, 0.5)}
          height={Math.abs(y(value) - y(0))}
          style={{ fill: signed && value < 0 ? colour(1) : "currentColor" }}
        />
      )
    })
  }
  // A value that is missing breaks the line.
  const runs: (typeof points)[] = []
  for (const point of kind === "line" || kind === "area" ? points : [])
    if (runs.at(-1)?.at(-1)?.at === point.at - 1) runs.at(-1)?.push(point)
    else runs.push([point])
  const trace = (run: typeof points) =>
    `M${run.map(({ x, value }) => `${x} ${y(value)}`).join("L")}`
  const under = (run: typeof points) => `${trace(run)}V${y(0)}H${run[0]?.x}Z`
  const radius = points.length > 60 ? (runs.length ? 1.2 : 2.5) : runs.length ? 3 : 4.5
  const aside = kind === "dots" ? side * Math.min(0.4 * axis.band(0), 40) : 0
  return (
    <>
      {kind === "area" && <path className="under" d={runs.map(under).join("")} />}
      <path className="trace" d={runs.map(trace).join("")} />
      {points.map(({ x, at, value }) => (
        <circle key={at} cx={x + aside} cy={y(value)} r={at === pointed ? 5.5 : radius} />
      ))}
    </>
  )
}
