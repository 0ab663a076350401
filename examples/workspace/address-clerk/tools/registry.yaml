tools:
  - name: words
    description: Splits an address into words, without full stops.
    file: words.mjs
