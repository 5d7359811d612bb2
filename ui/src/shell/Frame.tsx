import { type ReactNode, useEffect, useMemo, useRef, useState } from "react"
import type { Client } from "../api/client"
import { Connection } from "../api/useCommand"
import { Boundary } from "../kit"
import "./theme.css"

interface Props {
  client: Client
  className: string
  children: ReactNode
}

/** What everything shown in a host needs: styles, a connection, and a net under its errors. */
export function Frame({ client, className, children }: Props) {
  const element = useRef<HTMLDivElement>(null)
  const [visible, setVisible] = useState(!document.hidden)

  // A window can be hidden, and so can a pane in one that is not.
  useEffect(() => {
    let onScreen = true
    const update = () => setVisible(onScreen && !document.hidden)
    const observer = new IntersectionObserver((entries) => {
      onScreen = entries.at(-1)?.isIntersecting ?? true
      update()
    })
    if (element.current) observer.observe(element.current)
    document.addEventListener("visibilitychange", update)
    return () => {
      observer.disconnect()
      document.removeEventListener("visibilitychange", update)
    }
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
