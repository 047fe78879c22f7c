import * as react from 'react'
import * as jsxRuntime from 'react/jsx-runtime'
import type { UI_IMPORTS, UiBundle } from '#api/plugins'
import { installFeatures, type Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { attempt } from '../../ui/toast.tsx'
import * as icons from './icons.ts'
import * as ui from './public.ts'

const SHARED: Record<string, object> = {
  'bridle/ui': ui,
  react,
  'react/jsx-runtime': jsxRuntime,
  'lucide-react': icons,
} satisfies Record<(typeof UI_IMPORTS)[number], object>

function evaluate({ modules }: UiBundle): Feature {
  const loaded: { default?: Feature }[] = []
  function load(index: number): { default?: Feature } {
    const module = modules[index]!
    if (!loaded[index]) module.run((name) => SHARED[name] ?? load(module.links[name]!), (loaded[index] = {}))
    return loaded[index]
  }
  const feature = load(0).default
  if (typeof feature !== 'object') throw new Error(t('it exports no feature as default'))
  // The frame would fail as a whole on what is not an entry.
  for (const [slot, entries] of Object.entries(feature)) {
    if (slot !== 'order' && !(Array.isArray(entries) && entries.every((entry) => entry === Object(entry))))
      throw new Error(t('its slot {slot} is not a list of entries', { slot }))
  }
  return feature
}

/** Runs a plugin's UI script and puts its feature in the slots. Returns the function that undoes this. */
export async function installUi(script: string, replaced?: () => void): Promise<() => void> {
  const bundle = (await import(/* @vite-ignore */ `/${script}`)) as UiBundle
  const feature = evaluate(bundle)
  replaced?.()
  const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: bundle.css }))
  const uninstall = installFeatures([feature])
  const started = (feature.start ?? []).map(async (start) => start())
  started.forEach(attempt)
  return () => {
    uninstall()
    style.remove()
    for (const each of started)
      void each.then(
        (stop) => typeof stop === 'function' && attempt(stop()),
        () => {},
      )
  }
}
