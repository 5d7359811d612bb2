import { isValidElement, type ReactNode, useState } from "react"
import { Button } from "./controls"
import { Scroller } from "./parts"
import { number } from "./words"

const PAGE = 50

interface Props {
  label: string
  columns: string[]
  /** Values as JSON has them, or elements. */
  rows: unknown[][]
  sortable?: boolean
}

export function Table({ label, columns, rows, sortable }: Props) {
  const [shown, setShown] = useState(PAGE)
  const [order, setOrder] = useState<{ by: number; sign: number }>()
  const kinds = columns.map((_, at) => kindOf(rows.map((row) => row[at])))
  const sorted = order
    ? rows.toSorted((a, b) => compare(a[order.by], b[order.by], order.sign))
    : rows
  const direction = order?.sign === 1 ? "ascending" : "descending"
  const sort = (by: number) => setOrder({ by, sign: order?.by === by ? -order.sign : 1 })
  const align = (at: number) => (kinds[at] === "text" ? undefined : "figure")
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
                    {cell(value, kinds[at] === "amount")}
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

/** Small numbers may be years, which a separator would spoil. */
function kindOf(values: unknown[]) {
  const numbers = values.filter((value) => value !== null)
  if (!numbers.length || !numbers.every((value) => typeof value === "number")) return "text"
  return numbers.some((value) => Math.abs(value) >= 10_000) ? "amount" : "number"
}

function cell(value: unknown, grouped: boolean): ReactNode {
  if (value === null) return <span className="muted">–</span>
  if (isValidElement(value)) return value
  if (typeof value === "number" && grouped) return number(value)
  return typeof value === "object" ? JSON.stringify(value) : String(value)
}

/** Empty cells come last either way. */
function compare(a: unknown, b: unknown, sign: number) {
  if (a === null || b === null) return Number(a === null) - Number(b === null)
  if (typeof a === "number" && typeof b === "number") return sign * (a - b)
  return sign * String(a).localeCompare(String(b))
}
