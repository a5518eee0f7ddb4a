"""What a language is written against. Nothing here knows Enso, and nothing here needs the compiler."""
