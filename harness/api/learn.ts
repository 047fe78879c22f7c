export * from '#capabilities/learn/results'
export * from '#capabilities/learn/wording'
