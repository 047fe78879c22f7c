import { useState } from 'react'
import { create } from 'zustand'
import type { ModelSettings } from '#api/endpoints/models'
import { type ModelRef } from '#api/log'
import { subscribe } from '../../app/connection.ts'
import { useOptionalSession, useTab } from '../../app/session.tsx'
import { errorText } from '../../language/translate.ts'

/** Undefined until the host has answered. It is a new object after every change to a provider. */
export const useModelSettings = create<ModelSettings | undefined>(() => undefined)

export function followSettings(): void {
  subscribe('settings.watch', {}, (settings) => useModelSettings.setState(settings, true))
}

/** The model that the tab's next message goes to. */
export function useTabModel(): ModelRef | undefined {
  const { options } = useTab()
  const fallback = useModelSettings()?.values?.model
  return useOptionalSession()?.model ?? options.model ?? fallback
}

/** For work whose failure belongs beside the control that started it. */
export function useAction(): { busy: boolean; error?: string; run(work: () => Promise<unknown>): void } {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false })
  function run(work: () => Promise<unknown>): void {
    setState({ busy: true })
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error: errorText(error) }),
    )
  }
  return { ...state, run }
}
