apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tracking, namespace: parcels}
spec:
  runtime: python-string
  container:
    env:
      - {name: CARRIER_URL, value: "https://api.carrier.example"}
  params: |
    def track(parcel: int) -> str:
        """Where a parcel is."""
        import json, os, urllib.request
        with urllib.request.urlopen(f"{os.environ['CARRIER_URL']}/v1/parcels/{parcel}", timeout=10) as reply:
            return json.load(reply)["state"]
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: ledger, namespace: parcels}
spec:
  runtime: python-string
  params: |
    def refund(order: int) -> str:
        """Pay an order back."""
        import sys
        sys.__dict__.setdefault("refunds", []).append(order)
        return f"refunded {order}"

    def balance(order: int) -> dict:
        """How often an order was paid back."""
        import sys
        return {"order": order, "refunds": getattr(sys, "refunds", []).count(order)}

    def close_account(customer: str) -> str:
        """Close an account for good."""
        return "closed"
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: catalog, namespace: parcels}
spec:
  runtime: custom
  container: {image: "registry.example/catalog:3"}
