import { create } from 'zustand'
import { persisted } from '../../app/state/persisted.ts'

export const useDiffLayout = persisted('diff-layout', { isSplit: false })

/** By session: the start of the turn that its Changes view shows. Without one, it shows them all. */
export const useShownTurns = create<Record<string, number | undefined>>(() => ({}))
