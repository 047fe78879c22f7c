export * from '#capabilities/hooks/events'
