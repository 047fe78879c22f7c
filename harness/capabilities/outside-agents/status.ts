export interface OutsideAgentStatus {
  id: string
  name: string
  command: string[]
  enabled: boolean
  installed: boolean
  /** The command that installs it. */
  install?: string
  /** What limits it, since Bridle's sandbox does not. */
  limits: string
}
