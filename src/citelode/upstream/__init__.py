"""What calling any other party's API takes, be it a search provider's or a site's: messages, limits and a sender."""
