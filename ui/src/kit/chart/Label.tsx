import type { PlotProps } from "./values"

/** The name of a mark, which can be pressed if the mark can. */
export function Label({ at, x, onPick }: PlotProps & { at: number }) {
  return onPick ? (
    <button type="button" className="pick" dir="auto" onClick={() => onPick(at)}>
      {x[at]}
    </button>
  ) : (
    <span dir="auto">{x[at]}</span>
  )
}
