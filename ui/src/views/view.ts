import { type ComponentType, createContext, useContext } from "react"

export interface View {
  /** The feature's name. While that is off, the app says so in place of the body. */
  name: string
  title: string
  Body: ComponentType
  /** A few words for Desktop's status bar. */
  Glance?: ComponentType
  /** What a press on those words opens, in place of the whole view. */
  Peek?: ComponentType
}

export const Navigation = createContext<(name: string) => void>(() => {})
export const useOpenView = () => useContext(Navigation)
