// A list, and the item that is open: side by side where there is room, else one at a time.
import { Fragment, type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react"
import { Button } from "./controls"
import { moveFocus } from "./keys"
import { Boundary } from "./states"

interface SplitProps {
  children: ReactNode
  /** The id of what is open. */
  open: string | undefined
  onClose(): void
  /** Where there is room, this may show an item although none is open. */
  detail: ReactNode
  /** The list is what matters most, and gets the larger part. */
  broad?: boolean
  /** The list needs little room. */
  slim?: boolean
}

export function Split({ children, open, onClose, detail, broad, slim }: SplitProps) {
  const list = useRef<HTMLDivElement>(null)
  const pane = useRef<HTMLElement>(null)
  const opener = useRef<HTMLElement>(null)

  // Where one side replaces the other, the focus has to go along.
  useLayoutEffect(() => {
    if (!open) return opener.current?.focus()
    pane.current?.scrollTo(0, 0)
    if (list.current?.offsetParent) return
    pane.current?.focus({ preventScroll: true })
    pane.current?.firstElementChild?.scrollIntoView({ block: "nearest" })
  }, [open])

  function closeOnEscape(event: KeyboardEvent) {
    if (event.key !== "Escape" || !open || event.nativeEvent.isComposing) return
    event.preventDefault() // or Desktop takes it for an order to stop the agent
    onClose()
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the key comes from the controls within
    <div
      className={`split ${open ? "opened" : ""} ${broad ? "broad" : slim ? "slim" : ""}`}
      onKeyDown={closeOnEscape}
    >
      <div
        ref={list}
        className="stack"
        onClickCapture={({ target }) => {
          opener.current = (target as Element).closest("button")
        }}
      >
        {children}
      </div>
      {detail && (
        <section ref={pane} aria-label="Details" className="detail stack" tabIndex={-1}>
          <div className="back">
            <Button quiet onClick={onClose}>
              ← Back
            </Button>
          </div>
          <Boundary key={open}>{detail}</Boundary>
        </section>
      )}
    </div>
  )
}

interface ListProps<Item> {
  label: string
  items: Item[]
  id(item: Item): string
  current: string | undefined
  onOpen(id: string): void
  /** A heading for each run of items that share it. */
  group?(item: Item): string
  children(item: Item): ReactNode
}

export function List<Item>({
  label,
  items,
  id,
  current,
  onOpen,
  group,
  children,
}: ListProps<Item>) {
  const stop = items.find((item) => id(item) === current) ?? items[0]
  const groups = items.map((item) => group?.(item))
  return (
    <ul aria-label={label} className="items" onKeyDown={(event) => moveFocus(event, "button")}>
      {items.map((item, index) => (
        <Fragment key={id(item)}>
          {groups[index] !== groups[index - 1] && <li className="heading">{groups[index]}</li>}
          <li>
            <button
              type="button"
              aria-current={id(item) === current}
              tabIndex={item === stop ? 0 : -1}
              onClick={() => onOpen(id(item))}
            >
              {children(item)}
            </button>
          </li>
        </Fragment>
      ))}
    </ul>
  )
}
