import type { ReactNode } from "react"
import { moveFocus } from "./keys"

interface Props {
  label: string
  tabs: { name: string; title: string; count?: number }[]
  current: string
  onSelect(name: string): void
  children: ReactNode
  /** The app's own, not those inside a view. */
  main?: boolean
}

export function Tabs({ label, tabs, current, onSelect, children, main }: Props) {
  return (
    <div className="stack">
      <div
        role="tablist"
        aria-label={label}
        className={main ? "tabs main" : "tabs"}
        onKeyDown={(event) => moveFocus(event, "[role=tab]")?.click()}
      >
        {tabs.map(({ name, title, count }) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === current}
            tabIndex={name === current ? 0 : -1}
            onClick={() => onSelect(name)}
          >
            {title}
            {count ? (
              <>
                {" "}
                <span className="count">{count}</span>
              </>
            ) : null}
          </button>
        ))}
      </div>
      <div
        role="tabpanel"
        aria-label={tabs.find(({ name }) => name === current)?.title}
        className={main ? "stack roomy" : "stack"}
      >
        {children}
      </div>
    </div>
  )
}
