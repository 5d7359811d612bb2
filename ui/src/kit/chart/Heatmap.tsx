import { Scroller } from "../parts"
import { Label } from "./Label"
import { colour, extent, figure, type PlotProps, short } from "./values"

/** A pivot table, shaded by size. */
export function Heatmap(props: PlotProps) {
  const { chart, x, series, onPick } = props
  const [low, high] = extent(props)
  const written = (value: number | null) => short(value, Math.max(-low, high))
  function shade(value: number) {
    const strength = low < 0 ? Math.abs(value) / Math.max(-low, high) : (value - low) / (high - low)
    return `color-mix(in srgb, ${colour(value < 0 ? 1 : 0)} ${4 + 44 * strength}%, transparent)`
  }
  return (
    <Scroller className="rows heatmap">
      <table aria-label={chart.y_label}>
        <thead>
          <tr>
            <th className="muted">{chart.x_label && `${chart.x_label} →`}</th>
            {x.map((_, at) => (
              <th key={at} className="figure">
                <Label {...props} at={at} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {series.map(({ name, values }, row) => (
            <tr key={row}>
              <td>{name}</td>
              {values.map((value, at) => (
                <td
                  key={at}
                  className="figure"
                  title={figure(value)}
                  style={{ background: value === null ? undefined : shade(value) }}
                >
                  {onPick && value !== null ? (
                    <button type="button" className="pick" onClick={() => onPick(at, name)}>
                      {written(value)}
                    </button>
                  ) : (
                    written(value)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  )
}
