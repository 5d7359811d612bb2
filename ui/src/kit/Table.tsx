import { useMemo, useState } from "react"
import { Button } from "./controls"
import { Scroller } from "./parts"
import { number } from "./words"

const PAGE = 50

interface Props {
  label: string
  columns: string[]
  /** Values as JSON has them. */
  rows: unknown[][]
  sortable?: boolean
}

export function Table({ label, columns, rows, sortable }: Props) {
  const [shown, setShown] = useState(PAGE)
  const [order, setOrder] = useState<{ by: number; sign: number }>()
  const formats = useMemo(
    () =>
      columns.map((name, at) =>
        formatOf(
          name,
          rows.map((row) => row[at]),
        ),
      ),
    [columns, rows],
  )
  const sorted = order
    ? rows.toSorted((a, b) => compare(a[order.by], b[order.by], order.sign))
    : rows
  const direction = order?.sign === 1 ? "ascending" : "descending"
  const sort = (by: number) => setOrder({ by, sign: order?.by === by ? -order.sign : 1 })
  const align = (at: number) => formats[at] && "figure"
  return (
    <>
      <Scroller className="rows">
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column, at) => (
                <th
                  key={at}
                  className={align(at)}
                  aria-sort={order?.by === at ? direction : undefined}
                >
                  {sortable && column ? (
                    <button type="button" onClick={() => sort(at)}>
                      {column}
                    </button>
                  ) : (
                    column
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(0, shown).map((row, index) => (
              <tr key={index}>
                {row.map((value, at) => (
                  <td key={at} className={align(at)}>
                    {cell(value, formats[at])}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {rows.length > shown && (
        <div className="row spread muted">
          {number(shown)} of {number(rows.length)} rows
          <Button onClick={() => setShown(shown * 4)}>Show more</Button>
        </div>
      )}
    </>
  )
}

/** For a column of numbers, whose points should line up. A separator would spoil a year or an id. */
function formatOf(name: string, values: unknown[]) {
  const numbers = values.filter((value) => value !== null)
  if (!numbers.length || !numbers.every((value) => typeof value === "number")) return
  const places = numbers.reduce(
    (most, value) => Math.max(most, `${value}`.split(".")[1]?.length ?? 0),
    0,
  )
  return new Intl.NumberFormat("en", {
    useGrouping: !/(^|[ _])id$/i.test(name) && numbers.some((value) => Math.abs(value) >= 10_000),
    ...(places <= 4 && !/e/.test(`${numbers}`)
      ? { minimumFractionDigits: places, maximumFractionDigits: places }
      : {
          maximumSignificantDigits: 6,
          maximumFractionDigits: 2,
          roundingPriority: "morePrecision",
        }),
  })
}

function cell(value: unknown, format?: Intl.NumberFormat) {
  if (value === null) return <span className="muted">–</span>
  const text =
    format?.format(value as number) ??
    (typeof value === "object" ? JSON.stringify(value) : `${value}`)
  return (
    <bdi title={format && `${value}`} className={text.length > 24 ? "lengthy" : undefined}>
      {text}
    </bdi>
  )
}

/** Empty cells come last either way. */
function compare(a: unknown, b: unknown, sign: number) {
  if (a === null || b === null) return Number(a === null) - Number(b === null)
  if (typeof a === "number" && typeof b === "number") return sign * (a - b)
  return sign * String(a).localeCompare(String(b))
}
