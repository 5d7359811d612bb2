import { useEffect, useState } from "react"

/** Seconds since 1970, or an ISO time. */
export type Time = number | string

// The app's words are English, so its numbers and dates are too.
const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 21 })
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "full" })
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" })
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" })
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" })
const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 }

const date = (time: Time) => new Date(typeof time === "number" ? time * 1000 : time)

export const number = (value: number) => NUMBER.format(value)
export const day = (time: Time) => DAY.format(date(time))
export const clock = (time: Time) => CLOCK.format(date(time))
export const moment = (time: Time) => MOMENT.format(date(time))
export const counted = (count: number, noun: string) =>
  `${number(count)} ${noun}${count === 1 ? "" : "s"}`
export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1)
/** Signs that reverse the writing direction could make code look like other code. */
export const inOrder = (code: string) => code.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd")
export const baseName = (path: string) => path.split(/[\\/]/).at(-1) ?? path

export function Ago({ time }: { time: Time }) {
  const [, tick] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 60_000)
    return () => clearInterval(timer)
  }, [])
  const seconds = (Date.now() - date(time).getTime()) / 1000
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= size) ?? []
  return (
    <time dateTime={date(time).toISOString()} title={`${day(time)}, ${clock(time)}`}>
      {size ? RELATIVE.format(-Math.floor(seconds / size), unit as keyof typeof UNITS) : "just now"}
    </time>
  )
}
