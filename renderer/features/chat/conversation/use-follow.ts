import { useLayoutEffect, useRef, useState, type RefObject } from 'react'

const AT_BOTTOM_PX = 8
const HANDLED_MS = 1000

interface Follow {
  isFollowing: boolean
  follow(): void
  release(): void
}

/** Keeps a scroller at its end as its one child grows, until the person scrolls up or opens something. */
export function useFollow(scroller: RefObject<HTMLElement | null>, atFirst: boolean): Follow {
  const [isFollowing, setFollowing] = useState(atFirst)
  const following = useRef(atFirst)

  useLayoutEffect(() => {
    const element = scroller.current!
    const listening = new AbortController()
    const options = { signal: listening.signal, passive: true }
    let last = { top: 0, height: 0 }
    let handledAt = -Infinity
    const set = (value: boolean): void => setFollowing((following.current = value))
    const isAtBottom = (): boolean => element.scrollHeight - element.clientHeight - element.scrollTop <= AT_BOTTOM_PX
    const remember = (): void => void (last = { top: element.scrollTop, height: element.scrollHeight })

    const onResize = (): void => {
      if (following.current) element.scrollTop = element.scrollHeight
      else if (last.height > 0 && isAtBottom()) set(true)
      remember()
    }
    const onScroll = (): void => {
      const movedUp = last.top - element.scrollTop
      // Rows that change size move the position too. A person is at the controls, or else jumps far, as with Find.
      const isHandled = performance.now() - handledAt < HANDLED_MS || element.matches(':active')
      const isJump = movedUp > element.clientHeight / 2 && element.scrollHeight === last.height
      if (!isAtBottom() && movedUp > 0 && (isHandled || isJump)) set(false)
      else if (isAtBottom() && element.scrollTop > last.top) set(true)
      remember()
    }
    const opens = ({ target }: Event): boolean =>
      Boolean((target as Element).closest('.chat-line[aria-expanded=false]'))

    const observer = new ResizeObserver(onResize)
    observer.observe(element)
    observer.observe(element.firstElementChild!)
    element.addEventListener('scroll', onScroll, options)
    for (const type of ['keydown', 'pointerdown', 'touchmove']) {
      element.addEventListener(type, () => (handledAt = performance.now()), options)
    }
    // A slow turn of the wheel would otherwise be undone by each new line.
    element.addEventListener('wheel', ({ deltaY }) => deltaY < 0 && element.scrollTop > 0 && set(false), options)
    element.addEventListener('click', (event) => opens(event) && set(false), options)
    return () => {
      observer.disconnect()
      listening.abort()
    }
  }, [scroller])

  return {
    isFollowing,
    release: () => setFollowing((following.current = false)),
    follow() {
      setFollowing((following.current = true))
      scroller.current!.scrollTo(0, scroller.current!.scrollHeight)
    },
  }
}
