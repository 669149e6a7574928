# yaml-language-server: $schema=../../docs/scenario.schema.json
version: 1
name: The library
manifests: [k8s]
secrets:
  provider: {api-key: {env: OPENAI_API_KEY}} # only --live needs it
  db: {password: {value: made-up-for-the-test}}
http:
  catalog:
    replaces: https://api.catalog.example
    routes:
      GET /v1/books/9780141439846: {returns: {title: Dracula}}
      GET /v1/books/9780141439587:
        - {status: 503, times: 1}
        - {returns: {title: Emma}}
x-quote: &quote {say: "{{result}}"}
cases:
  - name: lends a book and takes it back
    tags: [containers]
    turns:
      - to: librarian
        user: I am alice. May I borrow 9780141439518?
        model:
          librarian: [{call: {tool: lend, args: {isbn: "9780141439518", member: alice}}}, *quote]
        expect: {answer: Pride and Prejudice is lent to alice} # only the migration has that title
      - call: {server: lending, tool: loans, args: {member: alice}}
        expect: {answer: {json: {titles: [Pride and Prejudice]}}}
      - to: librarian
        user: Here it is again.
        model:
          librarian: [{call: {tool: take_back, args: {isbn: "9780141439518"}}}, *quote]
        expect: {answer: alice has returned it}
      - call: {server: lending, tool: loans, args: {member: alice}}
        expect: {answer: {not: {contains: Pride and Prejudice}}}

  - name: does not lend a book twice
    tags: [containers]
    turns:
      - call: {server: lending, tool: lend, args: {isbn: "9780141439471", member: bob}}
      - to: librarian
        user: I am alice. May I borrow 9780141439471?
        model:
          librarian:
            - call: {tool: lend, args: {isbn: "9780141439471", member: alice}}
            - say: Someone else has it.
        expect:
          steps: [{tool: lend, error: {contains: Frankenstein is already on loan}}]
      - call: {server: lending, tool: take_back, args: {isbn: "9780141439471"}}
        expect: {answer: bob has returned it}

  - name: asks the catalog once for a title
    tags: [containers]
    fresh: [Deployment/cache]
    turns:
      - to: librarian
        user: Which book is 9780141439846?
        model: &dracula
          librarian: [{call: {tool: look_up, args: {isbn: "9780141439846"}}}, *quote]
        expect:
          answer: Dracula
          steps: [{http: catalog, request: GET /v1/books/9780141439846, times: 1}]
      - to: librarian
        user: Which book is 9780141439846?
        session: later
        model: *dracula
        expect:
          answer: Dracula
          never: [{http: catalog}]

  - name: asks the catalog again after it was down
    tags: [containers]
    fresh: [Deployment/cache]
    turns:
      - to: librarian
        user: Which book is 9780141439587?
        model:
          librarian:
            - &emma {call: {tool: look_up, args: {isbn: "9780141439587"}}}
            - *emma
            - *quote
        expect:
          answer: Emma
          steps:
            - {tool: look_up, error: {contains: the catalog answered 503}}
            - {tool: look_up, result: Emma}

  - name: keeps its loans when the database dies between two turns
    tags: [containers, outage]
    fresh: [StatefulSet/db]
    turns:
      - call: {server: lending, tool: lend, args: {isbn: "9780141439518", member: carol}}
      - stop: StatefulSet/db
      - to: librarian
        user: I am carol. May I borrow 9780141439471 too?
        model:
          librarian:
            - call: {tool: lend, args: {isbn: "9780141439471", member: carol}}
            - say: Please ask again later.
        expect:
          steps: [{tool: lend, error: {matches: .*}}]
      - start: StatefulSet/db
      - call: {server: lending, tool: loans, args: {member: carol}}
        expect: {answer: {json: {titles: [Pride and Prejudice]}}}
      - call: {server: lending, tool: take_back, args: {isbn: "9780141439518"}}
