import assert from 'node:assert/strict'
import { test } from 'node:test'
import { total } from '../src/cart.js'

const items = [
  { name: 'Notebook', price: 1500, quantity: 2 },
  { name: 'Pen', price: 2000, quantity: 1 },
]

test('adds VAT to the subtotal', () => {
  assert.equal(total(items), 6000)
})

test('charges VAT on the discounted price', () => {
  assert.equal(total(items, 1000), 4800)
})
