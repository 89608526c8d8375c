use_default_settings: true

search:
  formats: [html, json]
  autocomplete: duckduckgo

server:
  # The limiter allows a client four JSON searches an hour. It is off because no port of this instance is published:
  # only Citelode reaches it, and Citelode limits its own clients.
  limiter: false
  public_instance: false
