import { Check } from 'lucide-react'
import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from 'react'
import type { ModelInfo, ProviderStatus } from '#api/endpoints/models'
import { type ModelRef } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { openSettings } from '../../app/state/layout.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { formatCost, formatCount } from '../../ui/format.ts'
import { attempt } from '../../ui/toast.tsx'

const MAX_SHOWN = 200

type Listings = Record<string, { models?: ModelInfo[]; error?: string }>

/** Each as it comes, so that a server that is down holds up no other. */
function useListings(providers: ProviderStatus[] | undefined): Listings {
  const [listings, setListings] = useState<Listings>({})
  useEffect(() => {
    for (const { id } of providers?.filter(({ ready }) => ready) ?? []) {
      void call('models.list', { provider: id })
        .then(
          (models) => ({ models }),
          (error: unknown) => ({ error: errorText(error) }),
        )
        .then((listing) => setListings((known) => ({ ...known, [id]: listing })))
    }
  }, [providers])
  return listings
}

function facts({ contextWindow, images, prices }: ModelInfo): string {
  const cost =
    prices && t('{input} in, {output} out', { input: formatCost(prices.input), output: formatCost(prices.output) })
  return [t('{contextWindow} context', { contextWindow: formatCount(contextWindow) }), images && 'images', cost]
    .filter(Boolean)
    .join(' · ')
}

interface Props {
  current: ModelRef
  onChoose(model: ModelRef): unknown
  onClose(): void
}

export default function ModelDialog({ current, onChoose, onClose }: Props): ReactNode {
  const listId = useId()
  const { data: providers, error, reload } = useQuery('providers.list', {})
  const listings = useListings(providers)
  const [query, setQuery] = useState('')
  const [moved, setMoved] = useState<number>()

  const words = query.toLowerCase().split(/\s+/)
  const ready = providers?.filter((provider) => provider.ready) ?? []
  const matches = ready
    .flatMap((provider) => (listings[provider.id]?.models ?? []).map((model) => ({ provider, model })))
    .filter(({ provider, model }) =>
      words.every((word) => `${provider.name} ${model.name} ${model.id}`.toLowerCase().includes(word)),
    )
  const shown = matches.slice(0, MAX_SHOWN)
  const chosen = shown.findIndex(({ provider, model }) => provider.id === current.provider && model.id === current.id)
  const active = moved ?? Math.max(0, chosen)
  const isLoading = !error && (!providers || ready.some(({ id }) => !listings[id]))

  useEffect(() => {
    document.getElementById(`${listId}-${active}`)?.scrollIntoView({ block: 'nearest' })
  }, [listId, active])

  function choose(index: number): void {
    const { provider, model } = shown[index]!
    onClose()
    const effort = model.efforts.find((each) => each === current.effort)
    if (index !== chosen) attempt(onChoose({ provider: provider.id, id: model.id, effort }))
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.nativeEvent.isComposing || !shown[active] || (!step && event.key !== 'Enter')) return
    event.preventDefault()
    if (step) setMoved((active + step + shown.length) % shown.length)
    else choose(active)
  }

  function manage(): void {
    onClose()
    openSettings('models')
  }

  return (
    <Dialog
      title={t('Choose a model')}
      description={t('Prices are for a million tokens.')}
      onClose={onClose}
      footer={<Button onClick={manage}>{t('Add a provider')}</Button>}
    >
      <input
        className="input"
        role="combobox"
        aria-label={t('Search models')}
        aria-expanded
        aria-controls={listId}
        aria-activedescendant={shown[active] && `${listId}-${active}`}
        placeholder={t('Search models')}
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value)
          setMoved(0)
        }}
      />
      <div id={listId} className="models-list" role="listbox" aria-label={t('Models')}>
        {shown.map(({ provider, model }, index) => (
          <div key={`${provider.id}/${model.id}`} role="presentation">
            {shown[index - 1]?.provider !== provider && <div className="menu-heading">{provider.name}</div>}
            <div
              id={`${listId}-${index}`}
              className="menu-item"
              role="option"
              aria-selected={index === active}
              onPointerMove={() => setMoved(index)}
              onClick={() => choose(index)}
            >
              <span className="grow">
                {model.name}
                <small>{facts(model)}</small>
              </span>
              {index === chosen && <Check aria-label={t('In use')} />}
            </div>
          </div>
        ))}
      </div>
      {matches.length > shown.length && (
        <p className="faint">{t('{count} more: type to narrow the list.', { count: matches.length - shown.length })}</p>
      )}
      {ready.map(
        ({ id, name }) =>
          listings[id]?.error && (
            <p key={id} className="models-error">
              {name}: {listings[id].error}
            </p>
          ),
      )}
      {error && <ErrorState error={error} retry={reload} />}
      {shown.length === 0 && isLoading && <Loading />}
      {shown.length === 0 && !isLoading && !error && (
        <p className="faint">{ready.length > 0 ? t('No model matches.') : t('No provider is set up yet.')}</p>
      )}
    </Dialog>
  )
}
