import { Label } from "./Label"
import { colour, extent, figure, type PlotProps, short } from "./values"

/** Not SVG, so that long names wrap as any text does. */
export function Bars(props: PlotProps) {
  const { chart, x, series } = props
  const [low, high] = extent(props, 0)
  const at = (value: number) => `${(100 * (value - low)) / (high - low)}%`
  const signed = chart.series?.length === 1 && high > 0
  return (
    <div className="bars">
      <div className="muted small">
        <span>{chart.x_label}</span>
        <span className="unit">{chart.y_label}</span>
      </div>
      {x.map((_, index) => (
        <div key={index}>
          <Label {...props} at={index} />
          <span className="track">
            {series.map(({ values, colour: own }, key) => {
              const value = values[index] ?? 0
              const background = signed && value < 0 ? colour(1) : own
              const size = { left: at(Math.min(value, 0)), width: at(low + Math.abs(value)) }
              return <i key={key} style={{ ...size, background }} />
            })}
            <b style={{ left: at(0) }} />
            {chart.references?.map(({ value }, key) => (
              <b key={key} className={`rule-${key % 2}`} style={{ left: at(value) }} />
            ))}
          </span>
          <span className="amounts">
            {series.map(({ name, values }, key) => (
              <span key={key} title={`${name}: ${figure(values[index])}`}>
                {short(values[index], Math.max(-low, high))}
              </span>
            ))}
          </span>
        </div>
      ))}
    </div>
  )
}
