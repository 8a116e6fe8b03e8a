"""The channels through which users reach the bot, and the delivery of replies to them."""
