# yaml-language-server: $schema=../../dist/schema.json
name: shop
timezone: Europe/Berlin
keepTaskExecutionHistory: 5

tasks:
  check-stock:
    label: Check the stock
    description: Lists what is about to sell out
    handlerClass: ./stock.js#CheckStock
    cronExpression: "* * * * *"
    workload: { below: 10 }

  nightly-size:
    label: Measure the stock file
    command: [wc, -c, stock.json]
    cronExpression: "30 2 * * *"
    timeout: 1m
    retry: { attempts: 3, delay: 30s }

  # With no cronExpression it runs once.
  open-shop:
    shell: echo "The shop is open."
