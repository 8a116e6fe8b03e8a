# With nothing set here, the code in actions/ runs inside the bot's own process.

# To run another module in process:
# actions_module: my_actions

# To call an action server instead, start one with `assistant run actions` and set:
# action_endpoint:
#   url: http://127.0.0.1:5055/webhook
