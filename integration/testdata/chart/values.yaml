gatewayAPI:
  gatewayName: kaos-gateway
  listenerPort: 80
