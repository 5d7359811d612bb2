import { type ReactNode, useEffect, useMemo, useRef, useState } from "react"
import type { Client } from "../api/client"
import { Connection } from "../api/useCommand"
import { Boundary } from "../kit"
import "./theme.css"

const LOOK_MS = 200

interface Props {
  client: Client
  className: string
  children: ReactNode
}

/** What everything shown in a host needs: styles, a connection, and a net under its errors. */
export function Frame({ client, className, children }: Props) {
  const element = useRef<HTMLDivElement>(null)
  const [visible, setVisible] = useState(!document.hidden)

  // Desktop hides a pane with `visibility`, which leaves its box in place and raises no event.
  useEffect(() => {
    const shows = () => element.current?.checkVisibility({ visibilityProperty: true }) ?? false
    const timer = setInterval(() => setVisible(!document.hidden && shows()), LOOK_MS)
    return () => clearInterval(timer)
  }, [])

  const connection = useMemo(() => ({ client, visible }), [client, visible])
  return (
    <div ref={element} className={`hermes-suite ${className}`}>
      <style>{STYLES}</style>
      <Connection.Provider value={connection}>
        <Boundary>{children}</Boundary>
      </Connection.Provider>
    </div>
  )
}
