import { FitAddon } from '@xterm/addon-fit'
import { Terminal, type ITheme } from '@xterm/xterm'
import { useEffect, useRef, type ReactNode } from 'react'
import { TERMINAL_SIZE } from '#api/jobs'
import { useLayout } from '../../app/state/layout.ts'
import { attempt } from '../../ui/toast.tsx'
import '@xterm/xterm/css/xterm.css'

interface XtermProps {
  label: string
  readOnly?: boolean
  /** The program draws for an agent's screen, whatever the size of this view. */
  agentSized?: boolean
  /** Must be stable. Returns the function that disconnects. */
  connect(terminal: Terminal): () => void
}

const ANSI_TOKENS = {
  red: 'danger',
  green: 'ok',
  yellow: 'warn',
  blue: 'code-name',
  magenta: 'code-keyword',
  cyan: 'code-type',
}

/** xterm cannot read `light-dark()`, so each token is resolved through an element. */
function themeOf(probe: HTMLElement): ITheme {
  function resolve(token: string): string {
    probe.style.color = `var(--${token})`
    return getComputedStyle(probe).color
  }
  return {
    ...Object.fromEntries(Object.entries(ANSI_TOKENS).map(([name, token]) => [name, resolve(token)])),
    background: resolve('bg'),
    selectionBackground: resolve('border-strong'),
    scrollbarSliderBackground: resolve('border-strong'),
    cursor: resolve('accent'),
    foreground: resolve('text'),
  }
}

/** Whether the terminal takes a key, or leaves it to the window. */
function takesKey(terminal: Terminal, event: KeyboardEvent): boolean {
  const { ctrlKey, shiftKey, code } = event
  if (ctrlKey && code === 'KeyC' && (shiftKey || terminal.hasSelection())) {
    if (event.type === 'keydown') attempt(navigator.clipboard.writeText(terminal.getSelection()))
    terminal.clearSelection()
    event.preventDefault()
    return false
  }
  const isPaste = code === 'KeyV' && (shiftKey || navigator.userAgent.includes('Windows'))
  return !terminal.options.disableStdin && !(ctrlKey && (code === 'Backquote' || code === 'Tab' || isPaste))
}

export function Xterm({ label, readOnly = false, agentSized = false, connect }: XtermProps): ReactNode {
  const host = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const element = host.current!
    const terminal = new Terminal({
      fontFamily: getComputedStyle(element).getPropertyValue('--font-mono'),
      fontSize: 12,
      lineHeight: 1.2,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
      disableStdin: readOnly,
      convertEol: readOnly && !agentSized,
      cursorInactiveStyle: readOnly ? 'none' : 'outline',
      theme: themeOf(element),
    })
    const fit = new FitAddon()
    terminal.loadAddon(fit)
    terminal.open(element)
    terminal.textarea?.setAttribute('aria-label', label)
    terminal.attachCustomKeyEventHandler((event) => takesKey(terminal, event))
    function resize(): void {
      const room = fit.proposeDimensions()
      if (!room?.rows || !room.cols) return
      if (!agentSized) terminal.resize(room.cols, room.rows)
      else
        terminal.resize(TERMINAL_SIZE.cols, terminal.buffer.active.type === 'normal' ? room.rows : TERMINAL_SIZE.rows)
    }
    resize()
    terminal.buffer.onBufferChange(resize)
    const observer = new ResizeObserver(resize)
    observer.observe(element)
    const recolour = (): void => void requestAnimationFrame(() => (terminal.options.theme = themeOf(element)))
    const scheme = matchMedia('(prefers-color-scheme: dark)')
    scheme.addEventListener('change', recolour)
    const stopFollowing = useLayout.subscribe((now, before) => now.theme !== before.theme && recolour())
    const disconnect = connect(terminal)
    return () => {
      disconnect()
      stopFollowing()
      scheme.removeEventListener('change', recolour)
      observer.disconnect()
      terminal.dispose()
    }
  }, [label, readOnly, agentSized, connect])
  return (
    <div className="xterm-frame">
      <div ref={host} />
    </div>
  )
}
