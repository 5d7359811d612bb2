import { useLayoutEffect, useRef, useState } from "react"

/** The width of the element that gets the ref: 0 at first, and as it was while that is hidden. */
export function useWidth() {
  const ref = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const measure = () => setWidth((old) => ref.current?.clientWidth || old)
    const observer = new ResizeObserver(measure)
    if (ref.current) observer.observe(ref.current)
    measure()
    return () => observer.disconnect()
  }, [])
  return [ref, width] as const
}
